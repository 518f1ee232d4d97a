"""The manual's recipe for Dask, on a cluster of two processes."""

import pdfs
from distributed import Client
from support import examples


def test_the_recipe(s3):
    files = {"large": pdfs.numbered(250), "small": pdfs.numbered(2), "bad": b"no PDF"}
    s3.pipe({f"bucket/dask/{name}.pdf": data for name, data in files.items()})
    names = {"__name__": "__main__", "files": [f"s3://bucket/dask/{name}.pdf" for name in files]}
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        exec(examples("docs/pdf/python.md")["On Dask"], names)
    assert [(row["number"], row["error"] or row["text"].strip()) for row in names["rows"]] == [
        *((n, f"Page {n}") for n in [*range(1, 251), 1, 2]),
        (None, "not_pdf"),
    ]
