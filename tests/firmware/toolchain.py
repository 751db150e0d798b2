"""The chips, and the programs that build and run code for them."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CAPI = ROOT / "core/capi"
TARGET = HERE / "target"
GENERATED = TARGET / "generated"
CBINDGEN_VERSION = "0.29.4"


class Chip(NamedTuple):
    name: str
    target: str
    gcc: str
    qemu: str
    origins: tuple[int, int] = (0, 0x2000_0000)


ARM, QEMU = "arm-none-eabi-gcc -mthumb -mcpu=cortex-", "qemu-system-arm -icount shift=6 -M "
M0 = Chip("M0", "thumbv6m-none-eabi", ARM + "m0", QEMU + "microbit")
M4F = Chip("M4F", "thumbv7em-none-eabihf", ARM + "m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", QEMU + "mps2-an386")
M4 = Chip("M4", "thumbv7em-none-eabi", ARM + "m4 -mfloat-abi=soft", QEMU + "mps2-an386")
M33 = Chip("M33", "thumbv8m.main-none-eabi", ARM + "m33", QEMU + "mps2-an505", (0x1000_0000, 0x3800_0000))
RV32 = Chip(
    "RV32",
    "riscv32imac-unknown-none-elf",
    "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -ffreestanding",
    "qemu-system-riscv32 -icount shift=0 -M virt -bios none",
)
RUST_CHIPS, C_CHIPS = [M0, M4F, RV32], [M0, M4F, M4, M33]


def attempt(*command: object, cwd: Path = HERE, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = os.environ | {"CARGO_TARGET_DIR": str((cwd if cwd == ROOT else HERE) / "target")}
    arguments = [str(part) for part in command]
    return subprocess.run(arguments, cwd=cwd, input=stdin, env=environment, capture_output=True, check=False)


def call(*command: object, cwd: Path = HERE, stdin: bytes = b"") -> str:
    """The output of a command that must succeed."""
    done = attempt(*command, cwd=cwd, stdin=stdin)
    if done.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{(done.stdout + done.stderr).decode()}")
    return done.stdout.decode()


def require_tools() -> None:
    remedies = {
        "qemu-system-arm": "apt-get install qemu-system-arm",
        "qemu-system-riscv32": "apt-get install qemu-system-misc",
        "arm-none-eabi-gcc": "apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "riscv64-unknown-elf-gcc": "apt-get install gcc-riscv64-unknown-elf",
        "defmt-print": "cargo install --locked --debug defmt-print",
        "cbindgen": f"cargo install --locked --debug cbindgen --version {CBINDGEN_VERSION}",
    }
    missing = [remedy for tool, remedy in remedies.items() if not shutil.which(tool)]
    targets = {chip.target for chip in RUST_CHIPS + C_CHIPS}
    missing += [
        f"rustup target add {target}" for target in sorted(targets) if not (rustlib() / target).exists()
    ]
    if missing:
        sys.exit("\n    ".join(["Tools are missing. Install them with:", *missing]))


@cache
def rustlib() -> Path:
    return Path(call("rustc", "--print", "sysroot").strip()) / "lib/rustlib"


def build(chip: Chip, *arguments: str, cwd: Path = HERE) -> Path:
    """Builds for a chip, and returns the folder of the results."""
    call("cargo", "build", "--release", "--target", chip.target, *arguments, cwd=cwd)
    return TARGET / chip.target / "release"


def emulate(chip: Chip, image: Path, defmt: bool) -> list[str]:
    """Runs an image, which must succeed, and returns its log."""
    options = "-display none -monitor none -serial none -semihosting-config enable=on,target=native"
    done = attempt("timeout", 60, *chip.qemu.split(), *options.split(), "-kernel", image)
    log = call("defmt-print", "-e", image, stdin=done.stdout) if defmt else done.stdout.decode()
    if done.returncode:
        sys.exit(f"{image.name} failed on the {chip.name}:\n{log[-1000:]}{done.stderr.decode()}")
    return log.splitlines()


def link(library: Path, symbols: list[str]) -> tuple[Path, str]:
    """Links these symbols alone. Returns the image, and the linker's complaint if it failed."""
    linker = rustlib() / call("rustc", "--print", "host-tuple").strip() / "bin/rust-lld"
    image = library.with_suffix(".elf")
    roots = [f"--undefined={symbol}" for symbol in symbols]
    done = attempt(linker, "-flavor", "gnu", "--gc-sections", "-e", symbols[0], *roots, library, "-o", image)
    if done.returncode == 0 and (absent := set(symbols) - set(names(image))):
        return image, f"{library} lacks {absent}"
    return image, done.stderr.decode() if done.returncode else ""


def names(image: Path) -> list[str]:
    return [line.split()[-1] for line in call("arm-none-eabi-readelf", "-sW", image).splitlines() if line]


def flash(image: Path) -> int:
    """The bytes of code, constants and initial values."""
    sections = re.findall(
        r"^\.(?:text|s?rodata|s?data)\S* +(\d+)", call("arm-none-eabi-size", "-A", image), re.MULTILINE
    )
    return sum(map(int, sections))


def header() -> str:
    text = call("cbindgen", "--quiet", cwd=CAPI)
    # cbindgen also copies the core's Rust examples and constants, which are no part of the interface.
    text = re.sub(r"//\n// ```\n.*?// ```\n", "", text, flags=re.DOTALL)
    return re.sub(r"(//.*\n)*(#define (?!SEQMILL_).*|typedef struct Split Split;)\n\n?", "", text)
