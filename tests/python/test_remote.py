"""Files over HTTP, S3 and fsspec, from servers that these tests start."""

import gzip
import io
import shutil
import ssl
import subprocess
import time
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from processes import run_script
from servers import Server

import serrate as ak

NAME = "bucket/a.parquet"


def parquet_bytes(table, **options):
    pq.write_table(table, sink := io.BytesIO(), **options)
    return sink.getvalue()


def wide(seed=0):
    random = np.random.default_rng(seed)
    return pa.table({f"x{i}": random.random(40_000) for i in range(8)})


def wide_bytes(seed=0):
    """Of one size for every seed."""
    plain = {"compression": None, "use_dictionary": False}
    return parquet_bytes(wide(seed), row_group_size=10_000, **plain)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as running:
        running.files[NAME] = wide_bytes()
        yield running


@pytest.fixture(params=["http", "s3", "fsspec"])
def place(request, server):
    """The file's URL, and the options for reading it."""
    if request.param == "fsspec":
        pytest.importorskip("aiohttp")
        return server.http(NAME), {"storage_options": {"skip_instance_cache": True}}
    return getattr(server, request.param)(NAME), {}


def test_only_the_chosen_columns_are_fetched(server, place):
    url, options = place
    array = ak.from_parquet(url, columns=["x2", "x3"], **options)
    assert array.to_list() == wide().select(["x2", "x3"]).to_pylist()
    assert server.bytes_sent < 0.3 * len(server.files[NAME])
    # The size, the footer, and the two neighbours of each row group.
    assert server.requests.count(("GET", NAME)) <= 6


def test_only_the_chosen_columns_of_a_feather_file_are_fetched(server):
    with pa.ipc.new_file(sink := io.BytesIO(), wide().schema) as writer:
        writer.write_table(wide(), max_chunksize=10_000)
    server.files["a b.arrow"] = sink.getvalue()
    url = server.http("a b.arrow")
    assert ak.from_feather(url, columns="x2").x2.to_list() == wide()["x2"].to_pylist()
    assert [len(chunk) for chunk in ak.iterate(url, columns="x2")] == [10_000] * 4
    assert server.bytes_sent < 0.4 * len(sink.getvalue())


def test_lazy_rows_and_chunks_fetch_what_they_use(device, server, place):
    url, options = place
    expected = pytest.approx(wide()["x5"].to_numpy().sum())
    lazy = ak.to_backend(ak.from_parquet(url, lazy=True, **options), device)
    assert ak.sum(lazy.x5).get() == expected
    assert ak.accumulate(lambda x: ak.sum(x.x5), url, backend=device, **options).get() == expected
    assert server.bytes_sent < 0.35 * len(server.files[NAME])


def test_a_server_without_ranges_sends_the_file_once(server):
    server.has_ranges = False
    assert ak.from_parquet(server.http(NAME)).to_list() == wide().to_pylist()
    assert len(server.requests) == 1


def test_redirects_and_short_answers_are_followed(server):
    server.most_bytes = 30_000
    array = ak.from_parquet(server.http(f"moved/{NAME}?token=1"), columns="x1")
    assert array.x1.to_list() == wide()["x1"].to_pylist()


@pytest.mark.parametrize("fault", ["drop", 503])
def test_a_passing_fault_is_tried_again(server, place, fault):
    url, options = place
    lazy = ak.from_parquet(url, lazy=True, **options)
    next_request = len(server.requests) + 1
    server.fault = lambda number: fault if number == next_request else None
    assert lazy.x0.to_list() == wide()["x0"].to_pylist()


def test_a_column_reads_as_soon_as_the_server_is_back(server):
    lazy = ak.from_parquet(server.http(NAME), lazy=True)
    server.fault = lambda number: 503
    with pytest.raises(OSError, match="503"):
        lazy.x0.to_list()
    server.fault = lambda number: None
    assert lazy.x1.to_list() == wide()["x1"].to_pylist()


def test_a_lasting_fault_names_the_url_without_secrets(server):
    server.fault = lambda number: "drop" if number > 2 else None
    url = f"http://user:hush@{server.address}/{NAME}?key=hush"
    with pytest.raises(OSError, match=f"{server.http(NAME)} cannot be read.*5 tries") as caught:
        ak.from_parquet(url, max_block=1)
    assert "hush" not in str(caught.value)
    assert len(server.requests) < 32 * 5


@pytest.mark.parametrize("protocol", ["http", "s3"])
def test_a_silent_server_is_given_up(server, monkeypatch, protocol):
    monkeypatch.setenv("SERRATE_NETWORK_TIMEOUT", "1")
    server.fault = lambda number: "stall"
    with pytest.raises(OSError, match=f"{NAME} cannot be read: .*2 tries"):
        ak.from_parquet(getattr(server, protocol)(NAME))


@pytest.mark.parametrize("has_versions", [True, False])
@pytest.mark.parametrize("change", [lambda: wide_bytes(1), lambda: b"PAR1"], ids=["same", "short"])
def test_a_file_that_changes_is_refused(server, place, has_versions, change):
    url, options = place
    server.has_versions = has_versions
    lazy = ak.from_parquet(url, lazy=True, **options)
    server.files[NAME] = change()
    with pytest.raises(OSError, match=f"{NAME} cannot be read.*(changed|416)") as caught:
        lazy.x0.to_list()
    assert "hush" not in str(caught.value)


def test_a_missing_or_empty_file_is_named(server, place):
    url, options = place
    with pytest.raises(FileNotFoundError, match=r"bucket/b\.parquet") as caught:
        ak.from_parquet(url.replace("a.parquet", "b.parquet"), **options)
    assert "hush" not in str(caught.value)
    server.files[NAME] = b""
    with pytest.raises(OSError, match=f"{NAME} cannot be read as Parquet"):
        ak.from_parquet(url, **options)


def test_a_refusal_is_not_tried_again(server):
    server.fault = lambda number: 403
    with pytest.raises(OSError, match=f"{NAME} cannot be read: .* 403"):
        ak.from_parquet(server.http(NAME))
    assert len(server.requests) == 1


def test_feather_and_json_come_the_same_ways(server, place, tmp_path):
    url, options = place
    rows = [{"x": [1, 2], "y": "a"}, {"x": [], "y": "b"}]
    ak.to_feather(ak.Array(rows), tmp_path / "x")
    server.files["bucket/a.arrow"] = (tmp_path / "x").read_bytes()
    server.files["bucket/a.json.gz"] = gzip.compress(ak.to_json(ak.Array(rows)).encode())
    feather, json = (url.replace(".parquet", end) for end in (".arrow", ".json.gz"))
    assert ak.from_feather(feather, **options).to_list() == rows
    assert [chunk.to_list() for chunk in ak.iterate(feather, **options)] == [rows]
    assert ak.from_json([json], **options).to_list() == rows


@pytest.fixture(params=["s3", "memory"])
def folder(request, server):
    """A function that gives the URL of a path in a partitioned data set."""
    files = {
        f"bucket/set/city={city}/{name}.parquet": parquet_bytes(pa.table({"n": [number]}))
        for number, (city, name) in enumerate([("Bern", "a"), ("Bern", "b"), ("New%20York", "a")])
    } | {"bucket/set/_SUCCESS": b"", "bucket/set/city=Bern/.a.parquet.crc": b"crc"}
    if request.param == "s3":
        server.files |= files
        yield lambda path: server.s3(f"bucket/{path}")
    else:
        memory = pytest.importorskip("fsspec").filesystem("memory")
        memory.pipe(files)
        yield lambda path: f"memory://bucket/{path}"
        memory.rm("bucket", recursive=True)


@pytest.mark.parametrize(
    ("path", "numbers"),
    [
        ("set", [0, 1, 2]),
        ("set/", [0, 1, 2]),
        ("set/*", [0, 1, 2]),
        ("set/city=Bern", [0, 1]),
        ("set/**/a.parquet", [0, 2]),
        ("set/*/{b,c}.par?uet", [1]),
    ],
)
def test_folders_and_patterns_are_listed(folder, path, numbers):
    cities = ["Bern", "Bern", "New York"]
    array = ak.from_parquet(folder(path), partitioning="hive")
    assert array.to_list() == [{"n": number, "city": cities[number]} for number in numbers]


def test_fsspec_reads_inside_an_archive(tmp_path):
    pytest.importorskip("fsspec")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in "ab":
            archive.writestr(f"{name}.parquet", parquet_bytes(pa.table({"x": [name]})))
    assert ak.from_parquet(f"zip://*.parquet::{tmp_path}/all.zip").x.to_list() == ["a", "b"]


def test_a_file_url_is_a_local_path(tmp_path):
    ak.to_parquet(ak.Array([1]), tmp_path / "a b.parquet")
    assert ak.from_parquet((tmp_path / "a b.parquet").as_uri()).to_list() == [1]


def test_the_process_may_exit_while_chunks_are_read_ahead(server, place):
    url, options = place
    server.fault = lambda number: time.sleep(0.02)
    script = f"""
        chunks = ak.iterate([{url!r}] * 2, readers=2, **{options!r})
        print(len(ak.to_list(next(chunks))))
        """
    result = run_script(script)
    assert (result.stdout, result.stderr) == ("10000\n", "")


@pytest.mark.skipif(not shutil.which("openssl"), reason="there is no openssl")
@pytest.mark.parametrize("protocol", ["https", "s3"])
def test_https_needs_a_trusted_certificate(tmp_path, monkeypatch, protocol):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = Server()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.files[NAME] = parquet_bytes(pa.table({"x": [1]}))
    url = name = f"https://{server.address}/{NAME}"
    if protocol == "s3":
        url, name = server.s3(NAME).replace("scheme=http", "scheme=https"), f"s3://{NAME}"
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with server:
        with pytest.raises(OSError, match=f"{name} cannot be read: .*certificate"):
            ak.from_parquet(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert ak.from_parquet(url).x.to_list() == [1]
