"""Files as other systems and editors save them."""

import unittest
from collections.abc import Callable
from pathlib import Path

from samples import RUN, WithSamples, text_of

WAYS: dict[str, Callable[[str], bytes]] = {
    "CRLF and a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "trailing spaces": lambda text: text.replace("\n", " \n").rstrip().encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
}
NOT_UTF_16 = {"UTF-16": "UTF-8"}
TRACER_FORMS = {"UTF-16": "UTF-8", "CR": "CR alone"}
# Each file, the command that reads it, and the ways that it is refused, with a word of the message.
READERS: dict[str, tuple[tuple[str, ...], dict[str, str]]] = {
    "gpu.yaml": (("config", "gpu.yaml"), {}),
    "energy.yaml": (("config", "--set", "energy_table=energy.yaml"), {}),
    "gpgpusim.config": (("config", "gpgpusim.config"), NOT_UTF_16),
    "workload.yaml": ((*RUN, "workload.yaml"), {}),
    "vector_add.ptx": ((*RUN, "workload.yaml"), NOT_UTF_16),
    "metrics.xml": ((*RUN, "--metrics-file", "metrics.xml", "workload.yaml"), NOT_UTF_16),
    "kernelslist.g": ((*RUN, "kernelslist.g"), TRACER_FORMS),
    "kernel-1.traceg": ((*RUN, "kernelslist.g"), TRACER_FORMS),
    "run/report.json": (("report", "--views", "none", "run"), {"UTF-16": "line 1, column 1"}),
}


class SavedFiles(WithSamples):
    def result(self, command: tuple[str, ...]) -> object:
        printed = self.warpline(*command)
        return self.report()["kernels"] if command[0] == "run" else printed

    def test_each_gives_the_same_result_or_names_the_cause(self) -> None:
        for name, (command, refused) in READERS.items():
            expected = self.result(command)
            for way, save in WAYS.items():
                with self.subTest(f"{name}, {way}"):
                    Path(name).write_bytes(save(text_of(name)))
                    if way in refused:
                        self.assertRegex(self.refusal(*command), f"{name}.*{refused[way]}")
                    else:
                        self.assertEqual(self.result(command), expected)
            Path(name).write_text(text_of(name))

    def test_a_comment_in_latin_1_does_not_swallow_the_next_line(self) -> None:
        Path("gpgpusim.config").write_bytes(
            f"{text_of('gpgpusim.config')}# Moitié\n-gpgpu_n_clusters 7\n".encode("latin-1")
        )
        self.assertRegex(self.warpline("config", "gpgpusim.config"), r"\nsm:\n  count: 14 ")

    def test_a_byte_order_mark_within_a_list_of_traces_hides_no_kernel(self) -> None:
        Path("kernelslist.g").write_bytes(2 * "kernel-1.traceg\n".encode("utf-8-sig"))
        self.warpline(*RUN, "kernelslist.g")
        self.assertEqual(len(self.report()["kernels"]), 2)

    def test_metric_definitions_may_come_from_a_web_page(self) -> None:
        Path("metrics.xml").write_text(text_of("metrics.xml").replace(" ", "\N{NO-BREAK SPACE}"))
        self.warpline(*RUN, "--metrics-file", "metrics.xml", "workload.yaml")
        metrics = self.report()["kernels"][0]["metrics"]
        self.assertEqual(metrics["Twice"], 2 * metrics["inst_executed"])


if __name__ == "__main__":
    unittest.main()
