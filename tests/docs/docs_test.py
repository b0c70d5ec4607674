"""Holds the manual to the product: its configs, job tests, commands and links.

A YAML or INI block that is not meant for weir opens with ```yaml unchecked.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import textwrap
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
WEIR = Path(os.environ["WEIR_BUILD"], "bin/weir")
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.M | re.S)


class Block(NamedTuple):
    place: str
    language: str
    text: str


def blocks(*languages: str) -> Iterator[Block]:
    for page in PAGES:
        content = page.read_text()
        for match in FENCE.finditer(content):
            if match[2] in languages:
                line = content.count("\n", 0, match.start()) + 1
                yield Block(f"{page.name}:{line}", match[2], textwrap.dedent(match[3]))


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_job_test(block: Block) -> bool:
    return re.search(r"^ *- (send|expect):", block.text, re.M) is not None


def as_config(block: Block) -> tuple[str, list[str]]:
    """A block may show one step, or only settings. Gives a whole config, and --set values."""
    text = block.text
    if block.language == "ini" or re.search(r"^ +steps:", text, re.M):
        return text, []
    if re.match(r"(#.*\n)*(node|cluster|kafka|jobs):", text):
        named = re.search(r"^jobs:\n +([\w-]+):", text, re.M)
        job, sources, last = named[1] if named else "example", ["read"], "read"
    else:
        job, last = "example", re.findall(r"^([\w-]+):", text, re.M)[-1]
        read = re.findall(r"\b(?:input|left|right): ([\w-]+)", text)
        sources = [name for name in read if not re.search(rf"^{name}:", text, re.M)]
        text = "jobs:\n  example:\n    steps:\n" + textwrap.indent(text, " " * 6)
    steps = [f"{name}.{key}" for name in sources for key in ("type=source", f"topic={name}")]
    if not re.search(r"type: (sink|side-output)", text):
        steps += ["write.type=sink", f"write.input={last}", "write.topic=out"]
    return text, [f"--set=jobs.{job}.steps.{step}" for step in steps]


def commands(block: Block) -> Iterator[list[str]]:
    text = block.text.replace("\\\n", " ")
    prompt = r"\$ " if block.language == "console" else ""
    for line in re.findall(rf"^{prompt}(weir [^|>\n]*)", text, re.M):
        yield shlex.split(line, comments=True)


class Manual(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "config/jobs", self.folder, dirs_exist_ok=True)

    def weir(self, *arguments: str, text: str = "") -> str:
        """Gives a value to each variable that `text` needs."""
        variables = dict.fromkeys(re.findall(r"\$\{(\w+)\}", text), "any-value-of-some-length")
        result = subprocess.run(
            [WEIR, *arguments], cwd=self.folder, env=variables, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_configs_pass_weir_check(self) -> None:
        configs = [block for block in blocks("yaml", "ini") if not is_job_test(block)]
        self.assertTrue(configs)
        for block in configs:
            with self.subTest(block.place):
                text, overrides = as_config(block)
                (self.folder / f"example.{block.language}").write_text(text)
                self.weir("check", f"example.{block.language}", *overrides, text=text)

    def test_job_tests_pass(self) -> None:
        """A block of cases alone adds to the file before it."""
        text = ""
        for block in filter(is_job_test, blocks("yaml")):
            with self.subTest(block.place):
                is_file = re.search(r"^cases:", block.text, re.M)
                text = block.text if is_file else text + textwrap.indent(block.text, "  ")
                (self.folder / "example.test.yaml").write_text(text)
                self.weir("test", "example.test.yaml")
        self.assertTrue(text)

    def test_the_readmes_job_drops_a_repeat(self) -> None:
        job = next(block for block in blocks("yaml") if block.place.startswith("README"))
        order = '{"customer":{"id":1},"orderId":7,"region":"eu"}\n'
        (self.folder / "job.yaml").write_text(job.text)
        (self.folder / "sample.jsonl").write_text(order * 2)
        self.weir("run", "job.yaml", "--input", "read=sample.jsonl", "--output-dir", "out")
        self.assertEqual((self.folder / "out/orders-eu.jsonl").read_text(), order)

    def test_commands_and_their_options_exist(self) -> None:
        def offered(words: list[str], start: str) -> list[str]:
            lines = self.weir("complete", "--line", f"{shlex.join(words)} {start}").splitlines()
            return [line.split("\t")[0] for line in lines]

        shown = [(block, words) for block in blocks("sh", "console") for words in commands(block)]
        self.assertTrue(shown)
        for block, words in shown:
            with self.subTest(block.place):
                for index, word in enumerate(words[1:], 1):
                    if word.startswith("--"):
                        self.assertIn(word.split("=")[0], offered(words[:index], "--"))
                    elif choices := offered(words[:index], ""):
                        self.assertIn(word, choices)

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / (path or page.name)
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_another_page_links_to_each(self) -> None:
        for page in ROOT.glob("docs/*.md"):
            others = "".join(prose(other) for other in PAGES if other != page)
            self.assertTrue(re.search(rf"[(/]{page.name}[)#]", others), page.name)


if __name__ == "__main__":
    unittest.main()
