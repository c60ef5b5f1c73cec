import networkx as nx
import pytest

from mwgames import InputError
from mwgames.readers.networks import load_network, load_trips
from mwgames.structured.inspection import solve_network

TNTP = """<NUMBER OF NODES> 4\t
<FIRST THRU NODE> {thru}
<NUMBER OF LINKS> 4
<ORIGINAL HEADER>~ \tInit node \tTerm node \tCapacity \tLength \t;
<END OF METADATA>
\t\t
~\tinit_node\tterm_node\tcapacity\tlength\tfree_flow_time\t;
\t1\t2\t10\t1.5\t7\t;
\t2\t4\t20\t0\t7\t;
\t1\t3\t30\t4\t7\t;
\t3\t4\t40\t4\t7\t;
"""


@pytest.fixture
def write(tmp_path):
    def save(text, name="edges.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("source,target,length\ns,a,1.5\na,t,2\n", [1.5, 2]),
        ("s,a,1.5\na,t,2", [1.5, 2]),
        ("s a\na t\n", [1, 1]),
        ("\ufeffLength (km);To;From\r\n1,5;a;s\r\n2;t;a\r\n", [1.5, 2]),
        (",source,target,capacity,length\n0,s,a,9,1.5\n1,a,t,9,2\n", [1.5, 2]),
        ("u,v,length\ns,a,1.5\na,t,2\n", [1.5, 2]),
        ("source,target,weight\ns,a,1.5\na,t,2\n", [1, 1]),
    ],
)
def test_edge_lists(write, text, lengths):
    network = load_network(write(text))
    assert (network.edges, list(network.length)) == ([("s", "a"), ("a", "t")], lengths)


def test_a_lone_first_edge_is_not_a_header(write):
    assert load_network(write("x,y\na,b\nb,c\n")).edges[0] == ("x", "y")
    assert load_network(write("source,a\na,target\n")).edges[0] == ("source", "a")


def test_names_stay_as_typed(write):
    network = load_network(write("source,target\n007,7\n7,NA\nNA,1.50\n"))
    assert sorted(network.nodes) == ["007", "1.50", "7", "NA"]


def test_names_that_nearly_match(write):
    path = write("source,target\nPark,a\na,A\nA,PARK.\n")
    with pytest.raises(InputError, match=r"both 'Park' and 'PARK\.'"):
        load_network(path)
    assert len(load_network(path, exact_names=True).nodes) == 4


def test_trips_add_up(write):
    network = load_network(write("a,b\nb,c\n"))
    trips = load_trips(write("from,to,riders\na,c,2\nb,b,5\na,c,1\na,b,0\n", "t.csv"), network)
    assert [list(column) for column in trips] == [[network.index("a")], [network.index("c")], [3]]


def test_graphml(tmp_path):
    graph = nx.MultiGraph()
    graph.add_edges_from([("é", "b", {"length": "2.5"}), ("é", "b", {"length": "0"}), ("b", "c")])
    nx.write_graphml(graph, tmp_path / "g.graphml")
    network = load_network(tmp_path / "g.graphml")
    assert (network.directed, list(network.length)) == (False, [2.5, 0, 1])
    assert network.edges == [("é", "b"), ("é", "b"), ("b", "c")]


@pytest.mark.parametrize(("thru", "value"), [(1, 6 * 2.5), (3, 6 * 9)])
def test_tntp_and_its_zones(write, thru, value):
    network = load_network(write(TNTP.format(thru=thru), "net.tntp"))
    assert list(network.capacity) == [10, 20, 30, 40]
    text = "<NUMBER OF ZONES> 4\n<END OF METADATA>\n\nOrigin \t1\n 1 : 0.0; 4 : 6.0;\n 9 : 0;\n"
    trips = load_trips(write(text, "trips.tntp"), network)
    assert solve_network(network, trips=trips).value == pytest.approx(value)


def test_another_column_as_the_length(write):
    network = load_network(write(TNTP.format(thru=1), "net.txt"), length="free_flow_time")
    assert list(network.length) == [7] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,length\na,b,1\nb,c,-2\n", "line 3, column 3: the length is negative"),
        ("source,target,length\na,b,1\nb,c,\n", "line 3, column 3: the length is blank"),
        ("source,target\na,b\n,c\n", "line 3, column 1 is blank"),
        ("a\nb\n", "two columns"),
        ("a,b,1,2\nb,c,3,4\n", "needs a header"),
        (",a,b,c\na,0,1,0\nb,0,0,1\nc,1,0,0\n", "looks like a matrix"),
        ("<graphml><graph><edge", "damaged GraphML"),
        (TNTP.format(thru=1).rsplit("\t3\t4", 1)[0], "holds 3 links"),
        (TNTP.format(thru=1).replace("1.5", "x"), "line 8"),
    ],
)
def test_faulty_files(write, text, message):
    with pytest.raises(InputError, match=message):
        load_network(write(text))
