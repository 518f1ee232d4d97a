"""spool.ray.read_pdf, on a real cluster."""

import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pdfs
import pyarrow.parquet
import pytest
import ray
from support import SAMPLE, examples, wait_until

import spool

pytestmark = pytest.mark.usefixtures("cluster")


def test_a_row_for_each_page_and_each_bad_file(inbox):
    inputs = [os.path.abspath(inbox), os.path.abspath("missing.pdf")]
    rows = spool.ray.read_pdf(inputs, dpi=20, parts=["words", "links"]).take_all()
    rows.sort(key=lambda row: (row["file"], row["number"]))
    for row, page in zip(
        rows, spool.pages(inputs, dpi=20, words=True, errors="yield"), strict=True
    ):
        assert row["error"] == (page.error and page.error.code)
        for name in "file number page_count width label rotation text needs_ocr".split():
            assert row[name] == getattr(page, name)
        if page.error:
            assert (row["image"].size, row["error_message"]) == (0, str(page.error))
        else:
            assert np.array_equal(row["image"], page.to_numpy())
            assert [word["text"] for word in row["words"]] == page.text.split()
            assert [tuple(word["box"]) for word in row["words"]] == [w.box for w in page.words]
            assert (tuple(row["size"]), len(row["links"])) == (page.size, 0)
            assert row["image_coverage"] == page.image_coverage
            assert row["hidden_chars"] == 0
    assert Counter(row["error"] for row in rows) == {None: 5, "not_pdf": 1, "not_found": 1}


def test_a_fields_value_that_is_no_string_is_json(write):
    fields = ["/FT/Tx/V(Ada)", "/FT/Btn/V/Yes", "/FT/Ch/Ff 2097152/V[(a)(b)]"]
    widgets = "".join(f"<</Subtype/Widget/T(x){keys}>>" for keys in fields)
    form = os.path.abspath(write("form.pdf", pdfs.build([("", f"/Annots[{widgets}]")])))
    (row,) = spool.ray.read_pdf(form, image=False, parts="fields").take_all()
    assert [field["value"] for field in row["fields"]] == ["Ada", "true", '["a", "b"]']


def test_rows_carry_markdown_and_every_part():
    parts = ["words", "characters", "blocks", "images", "links", "fields", "annotations"]
    options = {"image": False, "pages": 3, "text_format": "markdown", "find": "serial part"}
    (row,) = spool.ray.read_pdf(SAMPLE, parts=parts, **options).take_all()
    (page,) = spool.pages(SAMPLE, parts=parts, **options)
    assert row["text"] == page.text
    for name in [*parts, "matches"]:
        assert len(row[name]) == len(getattr(page, name)), name
    (table,) = (block for block in row["blocks"] if block["kind"] == "table")
    assert (table["cells"][0]["text"], table["cells"][0]["head"]) == ("Serial part", True)


def test_no_row_or_name_has_the_secrets_of_a_url(server):
    statuses = ["200", "403", "503,200"]
    urls = [f"http://me:hunter2@{server.host}/{s}/a.pdf?key=hunter2" for s in statuses]
    dataset = spool.ray.read_pdf(urls, image=False).materialize()
    rows = sorted(dataset.take_all(), key=lambda row: row["file"])
    assert [row["file"] for row in rows] == [f"http://{server.host}/{s}/a.pdf" for s in statuses]
    assert [row["error"] for row in rows] == [None, "io", None]
    assert "403" in rows[1]["error_message"]
    assert "hunter2" not in str([rows, dataset, dataset.input_files(), dataset.stats()])


def test_a_url_stands_for_the_files_below_it_or_for_its_error(write):
    top = Path(write("in/x::y.pdf", pdfs.numbered(1))).absolute().parent.as_uri()
    rows = spool.ray.read_pdf([top, top + "/*.txt"], image=False).take_all()
    found = {(row["file"], row["error"]) for row in rows}
    assert found == {(top + "/x::y.pdf", None), (top + "/*.txt", "not_found")}


def test_task_options_are_honoured_or_refused(write):
    name = write("a.pdf", pdfs.numbered(1))
    dataset = spool.ray.read_pdf(name, override_num_blocks=1, task_options={"max_retries": 7})
    assert dataset._logical_plan.dag.ray_remote_args["max_retries"] == 7
    for wrong in "max_retrys", "num_returns":
        with pytest.raises(ValueError, match=wrong):
            spool.ray.read_pdf(name, task_options={wrong: 2})


def test_blocks_are_bounded_in_bytes(write, monkeypatch):
    limit = 4 << 20
    monkeypatch.setattr(ray.data.DataContext.get_current(), "target_max_block_size", limit)
    dataset = spool.ray.read_pdf(write("a.pdf", pdfs.numbered(60)), dpi=50, override_num_blocks=1)
    sizes = [
        table.nbytes for table in dataset.iter_batches(batch_size=None, batch_format="pyarrow")
    ]
    assert sum(sizes) > 10 * limit and max(sizes) < 2 * limit


def test_a_task_has_a_worker_for_each_of_its_cpus(write):
    def count_workers(batch):  # Ray runs this within the task that reads.
        lists = Path("/proc/self/task").glob("*/children")
        return {"workers": [sum(len(file.read_text().split()) for file in lists)]}

    name = write("a.pdf", pdfs.numbered(200))
    for cpus in 1, 2:
        fresh = {"runtime_env": {"env_vars": {"CPUS": str(cpus)}}}  # A process with no history.
        dataset = spool.ray.read_pdf(
            name, dpi=20, num_cpus=cpus, override_num_blocks=1, task_options=fresh
        )
        counted = dataset.map_batches(count_workers, batch_size=None, num_cpus=cpus, **fresh)
        assert {row["workers"] for row in counted.take_all()} == {cpus}


def test_every_page_arrives_once_although_a_node_is_killed(cluster, write):
    write("in/large.pdf", pdfs.numbered(5000, "large"))
    for n in range(20):
        write(f"in/small{n}.pdf", pdfs.numbered(2, f"small{n}"))
    write("in/bad.pdf", b"no PDF")
    doomed = cluster.add_node(num_cpus=2, object_store_memory=200 << 20, include_log_monitor=False)
    cluster.wait_for_nodes()
    doomed_id, stuck, killed = doomed.node_id, Path("stuck").absolute(), Path("killed").absolute()

    def mark(table):  # Ray runs this within the task that reads.
        context = ray.get_runtime_context()
        if context.get_node_id() == doomed_id and len(table) > 0:
            # Its first tasks finish, so that results die with it. A later one is caught running.
            with open(stuck, "a") as file:
                file.write("x")
            if stuck.stat().st_size > 3:
                time.sleep(3600)
        elif stuck.exists() and stuck.stat().st_size > 3:
            while not killed.exists():
                time.sleep(0.05)
        return table.append_column("task", [[context.get_task_id()] * len(table)])

    dataset = spool.ray.read_pdf("in", width=16, text=True, override_num_blocks=40)
    dataset = dataset.map_batches(mark, batch_size=None, batch_format="pyarrow")
    with ThreadPoolExecutor() as pool:
        result = pool.submit(dataset.materialize)
        try:
            wait_until(lambda: result.done() or stuck.exists() and stuck.stat().st_size > 3)
            assert not result.done(), result.result()
        finally:
            cluster.remove_node(doomed, allow_graceful=False)
            killed.touch()
        rows = result.result().take_all()

    expected = [("large", n) for n in range(1, 5001)]
    expected += [(f"small{n}", page) for n in range(20) for page in (1, 2)]
    assert Counter((Path(r["file"]).stem, r["number"]) for r in rows) == Counter(
        [*expected, ("bad", None)]
    )
    good = [row for row in rows if not row["error"]]
    assert all(r["text"].split() == [Path(r["file"]).stem, str(r["number"])] for r in good)
    assert all(row["image"].shape == (21, 16, 3) for row in good)
    assert len({row["task"] for row in rows if row["page_count"] == 5000}) >= 16


def test_the_example_of_the_manual(s3, inbox):
    s3.put(inbox, "bucket/papers", recursive=True)
    exec(examples("docs/pdf/python.md")["On Ray"], {"output": os.path.abspath("pages")})
    rows = pyarrow.parquet.read_table("pages").to_pylist()
    assert [row["file"] for row in rows if row["error"]] == ["s3://bucket/papers/b.pdf"]
    rows = [row for row in rows if not row["error"]]
    assert sorted(row["text"].strip() for row in rows) == ["A 1", "A 2", "A 3", "C 1", "C 2"]
    assert all(row["image"].startswith(b"\xff\xd8") for row in rows)
