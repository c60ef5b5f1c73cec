"""The default method. `recipe` tells the story; each other file is one of its phases."""
