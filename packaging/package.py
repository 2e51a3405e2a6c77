"""Puts the program, its libraries and their licences in a tree that runs from any place.

package.py install PROGRAM PREFIX     below PREFIX, in place of an earlier installation
package.py archive PROGRAM FOLDER     as FOLDER/kontor-VERSION-linux-x86_64.tar.gz
"""

import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = (HERE.parent / ".toolchain/env").resolve()
MONO = (HERE.parent / ".toolchain/mono").resolve()
STRIP = ENVIRONMENT / "bin/x86_64-conda-linux-gnu-strip"
# The program loads this one only when it connects to SQL Server.
TDS_DRIVER = ENVIRONMENT / "lib/libtdsodbc.so"
# And this one only when it uses a cluster, by the name that ends in its major version.
GRPC = min(ENVIRONMENT.glob("lib/libgrpc.so.*"))
# Where libraries look for files, as conda has written it into them, and where Debian has those.
PLACES = {
    "/ssl/cacert.pem": "/etc/ssl/certs/ca-certificates.crt",
    "/ssl/cert.pem": "/etc/ssl/certs/ca-certificates.crt",
    "/ssl": "/etc/ssl",
    "/etc": "/etc",
    "/share/terminfo": "/lib/terminfo",
    "": "/usr",
}


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(binary: Path) -> dict[str, Path]:
    """By the names that they are loaded under, without those of the C library."""
    listing = output_of("ldd", binary)
    if "not found" in listing:
        sys.exit(f"A library of {binary} is missing:\n{listing}")
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (.+) \(", listing)}
    return {
        name: path
        for name, path in found.items()
        if path.is_relative_to(ENVIRONMENT) or name == "libduckdb.so"
    }


def with_system_places(library: bytes, environment: Path) -> bytes:
    """Each text that names the toolchain is shortened, and filled up with zeros."""
    prefix = bytes(environment)

    def replaced(text: re.Match[bytes]) -> bytes:
        new = text[0]
        for own, system in PLACES.items():
            new = new.replace(prefix + own.encode(), system.encode())
        if len(new) > len(text[0]):
            sys.exit(f"The path of {environment} is too short. Move the checkout to a longer one.")
        return new.ljust(len(text[0]), b"\0")

    return re.sub(re.escape(prefix) + rb"[^\0]*", replaced, library)


def copy_mono(folder: Path) -> None:
    """Its runtime, class library and compilers, without debugging symbols."""
    needless = shutil.ignore_patterns("*.pdb", "*.so", "monodoc")
    for name in ("etc/mono", "lib/mono/4.5", "lib/mono/4.8-api", "lib/mono/gac"):
        shutil.copytree(MONO / name, folder / name, symlinks=True, ignore=needless)
    # Without this code, which is compiled ahead of time, the compilers start slowly.
    for compiled in MONO.glob("lib/mono/4.5/*.dll.so"):
        output_of(STRIP, "-o", folder / compiled.relative_to(MONO), compiled)
    (folder / "bin").mkdir()
    helpers = ("libmono-native.so", "libMonoPosixHelper.so", "libmono-btls-shared.so")
    for name in ("bin/mono", *(f"lib/{helper}" for helper in helpers)):
        binary = folder / name
        output_of(STRIP, "-o", binary, MONO / name)
        binary.write_bytes(with_system_places(binary.read_bytes(), MONO))
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../..", binary)


def copy_licences(environment: Path, files: list[Path], folder: Path) -> None:
    """Of the conda packages that the files are from, and of those compiled into the program."""
    names = {str(file.relative_to(environment)) for file in files}
    headers_only = {"cli11", "fast_float", "indicators", "libboost-headers", "nlohmann_json"}
    lines = []
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] not in headers_only and names.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
        texts = Path(package["extracted_package_dir"]) / "info/licenses"
        if texts.is_dir():
            shutil.copytree(texts, folder / package["name"])
        # GCC's libraries keep theirs among their files.
        for name in package["files"]:
            if name.startswith("share/licenses/"):
                (folder / package["name"]).mkdir(parents=True, exist_ok=True)
                shutil.copy(environment / name, folder / package["name"])
    with (folder / "PACKAGES").open("a") as listing:
        listing.writelines(lines)


def install(program: Path, prefix: Path) -> None:
    own, shared = prefix / "lib/kontor", prefix / "share/kontor"
    for folder in (own, shared):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    libraries = libraries_of(program)
    for late in (TDS_DRIVER, GRPC):
        libraries |= libraries_of(late) | {late.name: late.resolve()}
    for name, path in libraries.items():
        (own / name).write_bytes(with_system_places(path.read_bytes(), ENVIRONMENT))
    shutil.copy(program, own / "kontor")
    # Unlike a RUNPATH, an RPATH also holds for the libraries' own libraries.
    output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", own / "kontor")
    shutil.copytree(ENVIRONMENT / "share/zoneinfo", own / "zoneinfo")
    copy_mono(own / "mono")

    licences = shared / "licences"
    duckdb = libraries.pop("libduckdb.so")
    copy_licences(ENVIRONMENT, [*libraries.values(), ENVIRONMENT / "share/zoneinfo/UTC"], licences)
    copy_licences(MONO, [MONO / "bin/mono"], licences)
    shutil.copy(duckdb.with_name("LICENSE"), licences / "duckdb")
    shutil.copy(HERE.parent / "LICENSE", licences / "kontor")
    for name in ("docs", "examples"):
        shutil.copytree(HERE.parent / name, shared / name)
    shutil.copy(HERE / "kontor.service", shared)

    completion, link = prefix / "share/bash-completion/completions/kontor", prefix / "bin/kontor"
    for path in (completion, link):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
    shutil.copy(HERE / "kontor.bash", completion)
    link.symlink_to("../lib/kontor/kontor")


def archive(program: Path, folder: Path) -> None:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    name = f"kontor-{output_of(program, '--version').split()[-1]}-linux-x86_64"
    path = folder / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory() as scratch:
        install(program, Path(scratch) / name)
        with tarfile.open(path, "w:gz", compresslevel=6) as file:
            file.add(Path(scratch) / name, name, filter=without_owner)
    print(path)


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("install", "archive"):
        sys.exit(__doc__)
    action = install if sys.argv[1] == "install" else archive
    action(Path(sys.argv[2]).resolve(), Path(sys.argv[3]).expanduser().resolve())
