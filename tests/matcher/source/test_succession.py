from matcher.source.names.namespaces import Target
from matcher.source.names.resemblance import successors

ADDS = ".left .right adds two operands element wise with broadcasting and returns result"
OPENS = ".kind .number opens the device that has given kind and number"


def test_a_definition_that_stood_beside_the_old_one_is_no_successor():
    old, kept = Target("tvm.relay.add", ADDS), Target("tvm.relax.add", ADDS)
    assert successors([old, kept], [kept]) == {}


def test_a_new_copy_of_a_surviving_definition_is_no_successor():
    old, kept = Target("tvm.relay.add", ADDS + " lazily"), Target("tvm.relax.add", ADDS)
    assert successors([old, kept], [kept, Target("tvm.relax.nn.add", ADDS)]) == {}


def test_a_new_name_counts_only_near_the_old_one():
    old = Target("tvm.runtime.context", OPENS)
    assert successors([old], [Target("tvm.contrib.device", OPENS)]) == {}
    assert successors([old], [Target("tvm.runtime.device", OPENS)]) == {
        "tvm.runtime.context": ("tvm.runtime.device", "similar definition")
    }


def test_one_of_a_family_of_lookalikes_is_no_successor():
    old, kept = Target("tvm.nd.micro", OPENS + " micro"), Target("tvm.nd.cpu", OPENS + " cpu")
    assert successors([old, kept], [kept, Target("tvm.nd.cuda", OPENS + " cuda")]) == {}
