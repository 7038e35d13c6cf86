import pytest
from support import SPECS, run

import verify
from verify.cli import main
from verify.games.theorems.spec import proof_body
from verify.runs.specs import load_spec


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_spec_is_listed_with_its_kind_and_title(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code, result = run("specs")
    assert (code, result["verdict"], len(result["specs"])) == (0, "listed", len(list(SPECS.rglob("*.toml"))))
    title = load_spec(SPECS / "games" / "umbrella.toml").about["title"]
    assert {"name": "games/umbrella", "kind": "decision", "title": title} in result["specs"]
    main(["specs", "games"])
    lines = [line.split(maxsplit=2) for line in capsys.readouterr().out.splitlines()[1:]]
    assert ["games/umbrella", "decision", title] in lines
    assert all(name.startswith("games/") for name, *_ in lines)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["vovk.thm1", "vovk.thm1.toml", "theorems/vovk.thm1", "specs/theorems/vovk.thm1.toml"])
def test_a_spec_goes_by_any_of_its_names(name):
    assert [spec["name"] for spec in verify.shipped_specs(name).specs] == ["theorems/vovk.thm1"]


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("kely", "did you mean 'kelly'?"),
        ("theorem", "did you mean 'theorems'?"),
        ("zzz", "verify specs lists them"),
        ("../pyproject.toml", "verify specs lists them"),
    ],
)
def test_an_unknown_name_copies_nothing(name, remedy, tmp_path):
    code, result = run("specs", "kelly", name, "--out", tmp_path / "new")
    assert (code, result["message"]) == (2, f"no shipped spec or folder is called {name!r}; {remedy}")
    assert not any(tmp_path.iterdir())


def test_a_copy_comes_with_its_table(tmp_path):
    code, result = run("specs", "umbrella", "--out", tmp_path)
    assert (code, result["verdict"]) == (0, "copied")
    assert result["files"] == [str(tmp_path / "games" / "umbrella.toml"), str(tmp_path / "seattle-rain.csv")]
    assert verify.certify(tmp_path / "games" / "umbrella.toml", where="yesterday_high > 30").verdict == "certified"


def test_a_copy_comes_with_the_lemmas_that_its_lemmas_use(tmp_path):
    verify.shipped_specs("kosoy.a7.converse", out=tmp_path)
    original, copied = (load_spec(root / "theorems" / "kosoy.a7.converse.toml") for root in (SPECS, tmp_path))
    assert proof_body(copied) == proof_body(original)
    assert "theorems/kosoy.a7.variance.toml" in contents(tmp_path)
    assert len(contents(tmp_path)) < 6


def test_copying_all_gives_the_whole_folder_and_a_short_message(tmp_path, capsys):
    assert main(["specs", "specs/", "--out", str(tmp_path)]) == 0
    assert contents(tmp_path) == contents(SPECS)
    assert "vovk" not in capsys.readouterr().out


def test_a_second_copy_adds_only_what_is_missing(tmp_path):
    verify.shipped_specs("seattle-rain", out=tmp_path)
    result = verify.shipped_specs("umbrella", out=tmp_path)
    assert result.files == [str(tmp_path / "games" / "umbrella.toml")]
    assert result.unchanged == [str(tmp_path / "seattle-rain.csv")]


@pytest.mark.parametrize("mine", ["seattle-rain.csv", "games/umbrella.toml", "games", "seattle-rain.csv/notes"])
def test_nothing_is_copied_if_anything_is_in_the_way(mine, tmp_path):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    code, result = run("specs", "umbrella", "kelly", "--out", tmp_path)
    assert (code, contents(tmp_path)) == (2, {mine: b"mine"})
    assert result["message"].startswith(f"{tmp_path / mine.removesuffix('/notes')} differs")


def test_a_broken_link_is_left_alone(tmp_path):
    (tmp_path / "seattle-rain.csv").symlink_to("elsewhere")
    assert run("specs", "seattle-rain", "--out", tmp_path)[0] == 2
    assert [path.is_symlink() for path in tmp_path.iterdir()] == [True]


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "kelly.toml").write_text("mine")
    code, result = run("specs", "kelly", "--out", tmp_path / "kelly.toml")
    assert (code, contents(tmp_path)) == (2, {"kelly.toml": b"mine"})
    assert "choose another --out folder" in result["message"]
