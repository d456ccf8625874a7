import pytest

from pancfs import InputError
from pancfs._utils.files import atomic_file


def test_of_two_writers_only_the_first_to_finish_gets_the_name(tmp_path):
    path = tmp_path / "scores.tsv"
    with pytest.raises(InputError, match="already exists"), atomic_file(path, overwrite=False) as slow:
        slow.write_text("slow")
        with atomic_file(path, overwrite=False) as quick:
            quick.write_text("quick")
    assert path.read_text() == "quick"
    assert list(tmp_path.iterdir()) == [path]
