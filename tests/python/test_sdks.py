"""The receiver, with OpenTelemetry's own exporters."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.{}.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
for number in range(3000):
    provider.get_tracer("test").start_span("work", attributes=dict(number=number)).end()
"""


@pytest.mark.parametrize("compression", ["none", "gzip"])
@pytest.mark.parametrize("protocol", ["http", "grpc"])
def test_every_span_arrives(tmp_path, protocol, compression):
    file = tmp_path / "spans.jsonl"
    env = {**os.environ, **({"OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"} if compression == "gzip" else {})}
    command = ["cutline", "record", "-o", file, "--", sys.executable, "-c", SCRIPT.format(protocol)]
    subprocess.run(command, env=env, check=True)
    resources = [resource for line in file.open() for resource in json.loads(line)["resourceSpans"]]
    spans = [span for resource in resources for scope in resource["scopeSpans"] for span in scope["spans"]]
    assert sorted(int(span["attributes"][0]["value"]["intValue"]) for span in spans) == list(range(3000))


IN_BURSTS = """
import time
import cutline
from opentelemetry.sdk.trace import TracerProvider

cutline.start()
tracer = TracerProvider().get_tracer("test")
for number in range(100):
    tracer.start_span(f"work {number}").end()
    time.sleep(0.4 if number == 50 else 0.01)
"""


def test_the_recorder_sends_every_span_once_while_busy_and_after_a_pause(tmp_path):
    file = tmp_path / "spans.jsonl"
    subprocess.run(["cutline", "record", "-o", file, "--", sys.executable, "-c", IN_BURSTS], check=True)
    resources = [resource for line in file.open() for resource in json.loads(line)["resourceSpans"]]
    names = [span["name"] for resource in resources for scope in resource["scopeSpans"] for span in scope["spans"]]
    assert [name for name in names if name.startswith("work")] == [f"work {number}" for number in range(100)]
    assert names[-1] == "cutline recording closed"


@pytest.mark.parametrize(("variant", "objects"), [("buggy", ["order:7"]), ("fixed", [])])
def test_node_records_its_waits(variant, objects):
    example = Path(__file__).parents[2] / "examples/node/waits.js"
    done = subprocess.run(
        ["cutline", "races", "--json", "--", "node", example, variant], capture_output=True, check=False
    )
    assert done.returncode == len(objects), done.stderr
    assert [race["object"] for race in json.loads(done.stdout)["races"]] == objects
