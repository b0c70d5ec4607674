"""Installs the build outside the checkout, and uses what was installed."""

import gzip
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["WEIR_BUILD"])


class Installation(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.folder / "a prefix"
        cls.share = cls.prefix / "share"
        cls.call("cmake", "--install", BUILD, "--prefix", cls.prefix)

    @classmethod
    def call(cls, *command: str | Path, **variables: str) -> str:
        path = f"{cls.prefix}/bin:{os.environ['PATH']}"
        environment = os.environ | {"PATH": path} | variables
        result = subprocess.run(
            command, cwd=cls.folder, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
        return result.stdout

    def test_the_example_jobs_run(self) -> None:
        jobs = self.share / "weir/jobs"
        self.call("weir", "test", *jobs.glob("*.test.yaml"))
        clicks = f"--input=clicks={jobs}/samples/clicks.jsonl"
        self.call("weir", "run", jobs / "click-to-product.yaml", clicks, "--output-dir=out")
        self.assertIn('"productName"', (self.folder / "out/product-a.jsonl").read_text())

    def test_the_version_names_each_librarys(self) -> None:
        text = self.call("weir", "--version")
        self.assertRegex(text, r"\Aweir .*\nlibrdkafka ")
        for line in text.splitlines():
            self.assertRegex(line, r"^\S+ \d+\.\d+")

    def test_the_man_page_has_every_command_and_option(self) -> None:
        page = gzip.decompress((self.share / "man/man1/weir.1.gz").read_bytes()).decode()
        sections = page.replace("\\-", "-").split("\n.SS ")
        commands = [["weir"]]
        for command in commands:
            usage, _, inner = self.call(*command, "--help").partition("Subcommands:")
            commands += [[*command, name] for name in re.findall(r"^  (\w+)", inner, re.M)]
            if not inner:
                (section,) = (text for text in sections if text.startswith(" ".join(command)))
                for option in re.findall(r"^  (?:-\w,)?(--(?!help)[\w-]+)", usage, re.M):
                    self.assertIn(option, section)
        self.assertIn(["weir", "state", "why"], commands)

    def test_bash_completes(self) -> None:
        script = 'source "$0"; COMP_POINT=${#COMP_LINE}; _weir weir; echo "${COMPREPLY[@]}"'
        file = self.share / "bash-completion/completions/weir"
        for line, offers in {
            "weir sta": "status state",
            "weir --log-level debug state  w": "why",
            "weir run 'a state.yaml' --u": "--until-end",
            "weir graph job.yaml --format ": "mermaid dot",
            "weir run --job state ": "",
            "weir run --state-dir -": "",
        }.items():
            self.assertEqual(self.call("bash", "-c", script, file, COMP_LINE=line), offers + "\n")

    @unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd")
    def test_the_unit_is_valid_and_hardened(self) -> None:
        text = (self.prefix / "lib/systemd/system/weir.service").read_text()
        unit = self.folder / "weir.service"
        unit.write_text(text.replace("ExecStart=weir", f'ExecStart="{self.prefix}/bin/weir"'))
        self.call("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
        self.call("systemd-analyze", "security", "--offline=yes", "--threshold=15", unit)

    def test_the_statefulsets_arguments_make_a_valid_config(self) -> None:
        text = (self.share / "weir/kubernetes/weir.yaml").read_text()
        settings = re.findall(r"- (--set=.*)", text.replace("/run/tls/", "certs/"))
        self.assertTrue(settings)
        self.call(self.share / "weir/scripts/certs", "certs", "node")
        job = self.share / "weir/jobs/click-to-product.yaml"
        self.call("weir", "check", job, *settings, POD="weir-0", NAMESPACE="a", WEIR_TOKEN="x" * 32)

    def test_an_outside_project_builds_the_example_operator(self) -> None:
        project = self.share / "weir/operator"
        self.call("cmake", "-GNinja", "-S", project, "-B", "operator")
        self.call("cmake", "--build", "operator")
        self.call("operator/weir-missing-stop", "test", project / "missing-stop.test.yaml")

    def test_the_debian_package_has_the_program_and_its_dependencies(self) -> None:
        config = BUILD / "CPackConfig.cmake"
        self.call("cpack", "--config", config, "-D", "CPACK_COMPONENTS_ALL=runtime")
        (package,) = self.folder.glob("weir_*.deb")
        self.assertRegex(self.call("dpkg-deb", "-f", package, "Depends"), "tzdata.*librdkafka1")
        contents = self.call("dpkg-deb", "-c", package)
        for file in ["bin/weir", "lib/systemd/system/weir.service", "share/doc/weir/copyright"]:
            self.assertIn(f" ./usr/{file}\n", contents)


if __name__ == "__main__":
    unittest.main()
