"""`cenote verify` finds each kind of damage, says which file has it, and repairs nothing but hints."""

import json

import fastavro
import pyarrow.parquet
import pytest

from support.layout import data_files, file_names


@pytest.fixture
def path(cenote):
    """Three snapshots, a tag and a branch, with a hash index."""
    cenote.create("t", "id INT, v DOUBLE", primary_key=["id"], options={"manifest.compression": "deflate"})
    for id in range(3):
        cenote.write("t", [{"id": id, "v": "NaN"}, {"id": id + 10, "v": -0.0}, {"id": id + 20, "v": None}])
    cenote("tag", "create", "t", "first", "--snapshot", 1)
    cenote("branch", "create", "t", "b", "--tag", "first")
    return cenote.table_path("t")


def findings(cenote, *flags, status=1):
    rows = cenote.rows("verify", "t", *flags, status=status)
    assert all(row["advice"] or row["result"] == "repaired" for row in rows)
    return {(row["result"], row["subject"]): row["detail"] for row in rows}


def rewrite_avro(file, change):
    with file.open("rb") as source:
        reader = fastavro.reader(source)
        records = list(reader)
    change(records)
    with file.open("wb") as sink:
        fastavro.writer(sink, reader.writer_schema, records)
    return file.stat().st_size


def change_latest_entries(path, change):
    """Rewrites the manifest of snapshot 3, with all that records its size."""
    snapshot = json.loads((path / "snapshot/snapshot-3").read_text())

    def change_list(manifests):
        manifests[0]["_FILE_SIZE"] = rewrite_avro(path / "manifest" / manifests[0]["_FILE_NAME"], change)

    snapshot["deltaManifestListSize"] = rewrite_avro(path / "manifest" / snapshot["deltaManifestList"], change_list)
    (path / "snapshot/snapshot-3").write_text(json.dumps(snapshot))


def test_a_sound_table_has_no_findings(cenote, path):
    result = cenote("verify", "t", "--deep", "--format", "jsonl")
    shared = [name for name in file_names(path) if name.startswith(("bucket-", "index/", "manifest/"))]
    assert result.rows == []
    assert f"snapshots: 4, tags: 2, files: {len(shared)}, rows: 9." in result.stderr
    assert "snapshots: 1, tags: 1" in cenote("verify", "t", "--branch", "b").stderr


def test_every_file_is_missed_or_found_cut_short(cenote, path):
    for name in file_names(path):
        if name.endswith("LATEST") or name == "schema/schema-0":
            continue
        content = (path / name).read_bytes()
        (path / name).write_bytes(content[: len(content) // 2])
        assert list(findings(cenote)) == [("error", name)]
        (path / name).unlink()
        if name.startswith(("bucket-", "index/", "manifest/")) or name == "snapshot/snapshot-2":
            assert list(findings(cenote)) == [("error", name)]
        (path / name).write_bytes(content)


def test_a_missing_older_schema_is_found(cenote, path):
    cenote("alter", "t", "add-column", "w INT")
    (path / "schema/schema-0").unlink()
    assert findings(cenote) == {("error", "schema/schema-0"): "it is missing"}


def test_nothing_forks_from_a_branch_that_has_lost_a_schema(cenote, path):
    cenote("alter", "t", "add-column", "w INT", "--branch", "b")
    (path / "branch/branch-b/schema/schema-0").unlink()
    assert "lacks a schema" in cenote("branch", "create", "t", "c", "--empty", "--branch", "b", status=1).stderr
    assert not (path / "branch/branch-c").exists()


def test_a_half_dropped_branch_and_a_lost_consumer_are_found(cenote, path):
    (path / "branch/branch-b/schema/schema-0").unlink()
    (path / "consumer").mkdir()
    (path / "consumer/consumer-c").write_text('{"nextSnapshot": 9}')
    assert set(findings(cenote)) == {("error", "branch/branch-b"), ("warning", "consumer/consumer-c")}


@pytest.mark.parametrize(
    ("hint", "text", "result", "right"),
    [
        ("LATEST", "9", "error", "3"),
        ("LATEST", "1", "warning", "3"),
        ("LATEST", "x", "warning", "3"),
        ("EARLIEST", "2", "warning", "1"),
    ],
)
def test_repair_mends_a_hint(cenote, path, hint, text, result, right):
    subject = f"snapshot/{hint}"
    (path / subject).write_text(text)
    assert list(findings(cenote, status=int(result == "error"))) == [(result, subject)]
    assert (path / subject).read_text() == text
    assert list(findings(cenote, "--repair", status=0)) == [("repaired", subject)]
    assert (path / subject).read_text() == right


def test_repair_leaves_other_damage_to_a_person(cenote, path):
    data_files(path)[0].unlink()
    before = file_names(path)
    assert [result for result, _ in findings(cenote, "--repair")] == ["error"]
    assert file_names(path) == before


def test_only_a_deep_check_reads_the_data(cenote, path):
    file = data_files(path)[0]
    file.write_bytes(bytes(file.stat().st_size))
    assert findings(cenote, status=0) == {}
    assert list(findings(cenote, "--deep")) == [("error", f"bucket-0/{file.name}")]


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        (lambda file: file.update(_ROW_COUNT=4), "has 3 rows, but its manifest says 4"),
        (lambda file: file.update(_DELETE_ROW_COUNT=1), "0 retractions"),
        (lambda file: file.update(_MAX_KEY=file["_MIN_KEY"]), "keys outside the range"),
        (lambda file: file.update(_MIN_SEQUENCE_NUMBER=0, _MAX_SEQUENCE_NUMBER=0), "above the maximum"),
        (lambda file: file["_KEY_STATS"].update(_MIN_VALUES=file["_MAX_KEY"]), "'id' has values below the minimum"),
        (lambda file: file["_VALUE_STATS"].update(_NULL_COUNTS=[0, 0]), "1 nulls in column v"),
    ],
)
def test_a_deep_check_holds_the_manifest_against_the_data(cenote, path, change, detail):
    change_latest_entries(path, lambda entries: change(entries[0]["_FILE"]))
    assert any(detail in found for found in findings(cenote, "--deep").values())


def test_a_deep_check_finds_keys_out_of_order(cenote, path):
    def reverse(entries):
        file = path / "bucket-0" / entries[0]["_FILE"]["_FILE_NAME"]
        pyarrow.parquet.write_table(pyarrow.parquet.ParquetFile(file).read().take([0, 2, 1]), file)
        entries[0]["_FILE"]["_FILE_SIZE"] = file.stat().st_size

    change_latest_entries(path, reverse)
    assert list(findings(cenote, "--deep").values()) == ["its keys are out of order at row 2"]


def test_a_file_that_is_listed_twice_is_found(cenote, path):
    change_latest_entries(path, lambda entries: entries.append(entries[0]))
    assert "twice" in findings(cenote)["error", "snapshot/snapshot-3"]


def test_a_deep_check_finds_files_that_overlap_on_a_level(cenote, path):
    def copy_to_level_one(entries):
        file = entries[0]["_FILE"]
        (path / "bucket-0/copy.parquet").write_bytes((path / "bucket-0" / file["_FILE_NAME"]).read_bytes())
        file["_LEVEL"] = 1
        entries.append(entries[0] | {"_FILE": file | {"_FILE_NAME": "copy.parquet"}})

    change_latest_entries(path, copy_to_level_one)
    assert "overlap on level 1" in findings(cenote, "--deep")["error", "snapshot/snapshot-3"]
