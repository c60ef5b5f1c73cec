"""Speed and memory, measured beside the tools that people would use instead."""
