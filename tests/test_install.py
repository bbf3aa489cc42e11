"""What is installed works from outside the checkout: the solvers, the scripts and the manual."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from features import FEATURES, HAS_SCOTCH
from harness import ALL_TESTS, BUILD, ROOT, SANITIZED, launch, write

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not for installing")


def shell(script):
    done = launch(["/bin/bash", "-ec", script])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """An installation that has been moved. No test may change it, since it may be read-only."""
    folder = tmp_path_factory.mktemp("site")
    shell(f"cd {folder}; cmake --install {BUILD} --prefix first; mv first moved")
    listing = f"find {folder}/moved -printf '%p %T@\\n'"
    before = shell(listing)
    yield folder / "moved"
    assert shell(listing) == before


def check_solvers(prefix, scotch=HAS_SCOTCH):
    method = "scotch" if scotch else "geometric"
    program = Path(prefix).resolve() / "bin/halograph"
    assert str(program.parent.parent) in shell(f"ldd {program} | grep libhalograph")
    for line, key, expected in [
        ("sssp grid:10x10", "distance_max", 18),
        ("clique paley:101", "size", 5),
        (f"heat grid:9x9 --dirichlet xmin=0 --flux xmax=1 --partition {method}", "maximum", 8),
    ]:
        report = json.loads(shell(f"mpirun -np 2 {program} {line} --json"))
        assert report["result"][key] == pytest.approx(expected)


def test_a_moved_installation_serves_cmake_and_pkg_config(moved):
    Path("moved").symlink_to(moved)
    check_solvers("moved")
    (library,) = Path("moved").resolve().rglob("libhalograph.so")
    exported = set(shell(f"nm -D --defined-only --format=just-symbols {library}").split())
    header = Path("moved/include/halograph.h").read_text()
    assert exported == set(re.findall(r"HLG_API [^(]*?(hlg_\w+)\(", header))

    examples = "moved/share/doc/halograph/docs/examples"
    shell(f"cmake -S {examples} -B user -DCMAKE_PREFIX_PATH=$PWD/moved; cmake --build user")
    flags = f"$(PKG_CONFIG_PATH={library.parent}/pkgconfig pkg-config --cflags --libs halograph)"
    shell(f"mpicc {examples}/solvers.c {flags} -Wl,-rpath,{library.parent} -o plain")
    for program in ["user/solvers", "./plain"]:
        assert "largest clique: 4" in shell(f"mpirun -np 2 {program}")


def test_the_gpu_check_and_the_scaling_study_run_where_they_are_installed(moved):
    Path("gpu-check").symlink_to(moved / "share/halograph/jobs/gpu-check.sh")
    python = f"PYTHON={sys.executable}"
    assert "13 ok." in shell(f"{python} ./gpu-check first --dry --output results")
    study = "--scale 8 --solvers heat --ranks 1"
    shell(f"{python} {moved}/share/halograph/jobs/scaling.sh {study}")
    assert {path.name for path in Path("scaling").iterdir()} == {
        "scaling.csv",
        "strong.png",
        "weak.png",
    }


def check_manual(manual):
    """Follows every link and every path of every page."""
    source_folders = "|".join(path.name for path in ROOT.iterdir() if path.is_dir())
    for page in manual.rglob("*.md"):
        text = page.read_text()
        for name, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name if name else page).resolve()
            assert target.exists(), f"{page.name}: {name}"
            assert target.is_relative_to(manual.parents[1]), f"{page.name}: {name}"
            if heading:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
        for path in re.findall(rf"[ `]((?:{source_folders}|build|\.\./\.\.)/[\w./-]*)", text):
            path = path.rstrip(".")
            if path.startswith(("build/", "../")) or (ROOT / path).exists():
                assert (manual / path).exists(), f"{page.name}: {path}"
        for path in re.findall(r"SOURCE/(?!build/)([\w./-]*)", text):
            assert (ROOT / path.rstrip(".")).exists(), f"{page.name}: {path}"


def test_the_links_and_paths_of_the_installed_manual_lead_somewhere(moved):
    manual = moved / "share/doc/halograph"
    assert {path.relative_to(ROOT) for path in ROOT.glob("docs/**/*.md")} == {
        path.relative_to(manual) for path in manual.glob("docs/**/*.md")
    }
    check_manual(manual)
    assert "sbatch jobs/cluster-check.sbatch" in (manual / "docs/cluster.md").read_text()
    assert "`SOURCE/jobs/build.sh " in (manual / "docs/building.md").read_text()


def test_man_and_bash_find_their_files(moved):
    completion = moved / "share/bash-completion/completions/halograph"
    assert "-F _halograph" in shell(f"source {completion}; complete -p halograph")
    page = moved / "share/man/man1/halograph.1"
    assert page.read_text() == shell(f"{moved}/bin/halograph --man-page")
    if shutil.which("man") and shutil.which("manpath"):
        assert shell(f"unset MANPATH; PATH={moved}/bin:$PATH man -w halograph") == f"{page}\n"


# The part of the module command that the module file uses, printing commands for bash.
MODULE_COMMAND = """
proc prepend-path {name value} { puts "export $name='$value':\\$$name" }
proc setenv {name value} { puts "export $name='$value'" }
proc module-whatis {text} {}
proc conflict {name} {}
set ModulesCurrentModulefile [glob $env(MODULEPATH)/halograph/*]
source $ModulesCurrentModulefile
"""


@pytest.mark.parametrize("loader", ["tclsh module.tcl", "modulecmd bash load halograph"])
def test_the_module_file_may_be_linked_into_a_site_s_own(moved, loader):
    if not shutil.which(loader.split()[0]):
        pytest.skip(f"needs {loader.split()[0]}")
    write("module.tcl", MODULE_COMMAND)
    shell(f"mkdir -p modules/halograph; ln -s {moved}/share/modulefiles/*/* modules/halograph")
    found = shell(f"""
        eval "$(MODULEPATH=$PWD/modules {loader})"
        command -v halograph
        ls $HALOGRAPH_JOBS/cpu.sbatch ${{MANPATH%%:*}}/man1/halograph.1
        realpath $(pkg-config --variable includedir halograph)
    """).split()
    assert [Path(path).is_relative_to(moved) for path in found] == 4 * [True]


def test_the_debian_package():
    if not shutil.which("dpkg-shlibdeps") or not shutil.which("file"):
        pytest.skip("needs dpkg-dev and file")
    name = "halograph-cuda" if "cuda" in FEATURES else "halograph"
    shell(f"cpack --config {BUILD}/CPackConfig.cmake -B .; dpkg-deb -x {name}_*.deb root")
    fields = dict(re.findall(r"^([\w-]+): (.*)", shell(f"dpkg-deb --field {name}_*.deb"), re.M))
    assert fields["Package"] == name
    assert all(needed in fields["Depends"] for needed in ["openmpi-bin", "libhdf5"])
    assert ("libptscotch" in fields["Depends"]) == HAS_SCOTCH
    for needed in ["libnccl2 (>= 2.", "libcusparse"]:
        assert (needed in fields["Depends"]) == ("cuda" in FEATURES)
    if "cuda" in FEATURES:
        assert fields["Conflicts"] == fields["Replaces"] == "halograph"
        assert fields["Provides"] == f"halograph (= {fields['Version']})"
    check_solvers("root/usr")
    check_manual(Path("root/usr/share/doc/halograph").resolve())
    assert Path("root/usr/share/man/man1/halograph.1").exists()


def build_a_clone(options=""):
    if subprocess.call(["git", "clone", "--quiet", ROOT.as_uri(), "clone"]) != 0:
        pytest.skip("the source is not a git repository")
    plain = "-DHALOGRAPH_CUDA=OFF -DHALOGRAPH_TESTS=OFF -DCMAKE_BUILD_TYPE=None"
    shell(f"clone/jobs/build.sh {plain} {options}")


def test_a_clone_installs_without_cuda_and_knows_its_commit():
    build_a_clone()
    shell("git -C clone -c user.name=A -c user.email=a@example.org commit -qm Next --allow-empty")
    assert re.findall(r"Building C object .*/(.*)", shell("cmake --build clone/build")) == [
        "build_facts.c.o"
    ]
    commit = shell("git -C clone rev-parse --short=12 HEAD")
    assert f"commit: {commit}" in shell("clone/build/halograph --version")

    # The source now lies in a repository that is not its own.
    shell("mv clone/.git .; cmake --build clone/build")
    Path("clone/docs/new").mkdir()
    write("clone/docs/new/page.md", "[A](../../src/cli/cli.h), [B](../../cuda/), `src/api`.\n")
    shell("cmake --install clone/build --prefix $PWD/installed")
    shutil.rmtree("clone")
    assert "commit: unknown\n" in shell("installed/bin/halograph --version")
    check_solvers("installed")
    manual = Path("installed/share/doc/halograph").resolve()
    assert "`SOURCE/src/api`" in (manual / "docs/new/page.md").read_text()
    check_manual(manual)


@pytest.mark.skipif(not ALL_TESTS, reason="one more build is too slow for CI")
def test_a_build_without_scotch():
    build_a_clone("-DHALOGRAPH_SCOTCH=OFF")
    shell("cmake --install clone/build --prefix $PWD/installed")
    check_solvers("installed", scotch=False)
    program = Path("installed/bin/halograph")
    assert "scotch" not in shell(f"{program} --version; ldd {program} | cut -d' ' -f1")
    for line in ["sssp missing.gr", "heat grid:9x9,element=tri"]:
        done = launch([program, *line.split(), "--partition", "scotch"], ranks=2)
        assert (done.returncode, done.stderr.count("built without Scotch")) == (2, 1), done.stderr

    mesh, graph = (
        json.loads(shell(f"mpirun -np 2 {program} partition {given} --parts 4 --json"))
        for given in ["grid:9x9,element=tri", "kron:scale=6"]
    )
    assert (mesh["options"]["partition"], mesh["warnings"]) == ("geometric", [])
    assert "no Scotch" in graph["warnings"][0]

    pytest_line = f"{sys.executable} -B -m pytest -q -p no:cacheprovider"
    settings = "HALOGRAPH_BUILD=$PWD/clone/build HALOGRAPH_HAS_CUDA=OFF"
    assert "skipped" in shell(f"{settings} {pytest_line} clone/tests/test_partition.py")
