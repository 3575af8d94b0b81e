import pytest

from samplers.errors import InputError
from sim.formats.outputs import BY_SUFFIX, FINDINGS, METRICS, SCENE, STUDY, check_outputs

TABLE = "run,target,sampler,parameter\n1,normal,mh,x1\n"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_known_under_any_name_though_it_is_of_the_output_s_kind(write, tmp_path, link):
    given, other = write(TABLE), tmp_path / "other.txt"
    try:
        getattr(other, link)(given)
    except OSError:
        pytest.skip("this account may not make links")
    if not other.exists():
        pytest.skip("wine 8 says that it has made a symbolic link, and makes none")
    check_outputs([(other, METRICS)])
    with pytest.raises(InputError, match="it is an input"):
        check_outputs([(other, METRICS)], [given])


@pytest.mark.parametrize("twin", ["é.csv", "É.CSV", "e\u0301.csv", "in/../é.csv"])
def test_two_outputs_that_some_system_takes_for_one_file_are_refused(tmp_path, twin):
    (tmp_path / "in").mkdir()
    with pytest.raises(InputError, match="the same file"):
        check_outputs([(tmp_path / "é.csv", METRICS), (None, STUDY), (tmp_path / twin, FINDINGS)])


def test_a_file_is_replaced_only_by_its_own_kind_whatever_it_is_called(write):
    files = {
        METRICS: TABLE,
        FINDINGS: "\ufeffcause,severity,parameters\r\n",
        STUDY: "rank,sampler,tuning,ess_per_s\n",
        SCENE: '{\n "version": 2,\n "run": {}}',
        BY_SUFFIX[".svg"]: '<?xml version="1.0"?>\n<svg/>',
        BY_SUFFIX[".stan"]: "// mine\nparameters { real x; }",
        BY_SUFFIX[".py"]: '"""Mine."""\nimport math\n',
        None: '{"N": 2, "run": [1, 2]}',
    }
    for kind in filter(None, files):
        check_outputs([(write(""), kind), (write(files[kind], "own"), kind)])
        for other in files.keys() - {kind}:
            with pytest.raises(InputError, match=f"is not {kind.title}"):
                check_outputs([(write(files[other]), kind)])
