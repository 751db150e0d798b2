//! Counts instructions and stack. QEMU's `-icount` makes the clock tick with each instruction.

use core::arch::asm;

#[cfg(target_arch = "arm")]
fn ticks(work: &mut dyn FnMut()) -> u32 {
    use cortex_m::peripheral::SYST;
    let timer = unsafe { &*SYST::PTR };
    unsafe {
        timer.rvr.write(0xFF_FFFF);
        timer.csr.write(0b101);
    }
    let before = SYST::get_current();
    work();
    before.wrapping_sub(SYST::get_current()) & 0xFF_FFFF
}

#[cfg(target_arch = "riscv32")]
fn ticks(work: &mut dyn FnMut()) -> u32 {
    let before = riscv::register::minstret::read();
    work();
    riscv::register::minstret::read().wrapping_sub(before) as u32
}

/// Runs two instructions for each round.
fn spin(rounds: u32) {
    #[cfg(target_arch = "arm")]
    unsafe {
        asm!("1:", "subs {0}, #1", "bne 1b", inout(reg) rounds => _);
    }
    #[cfg(target_arch = "riscv32")]
    unsafe {
        asm!("1:", "addi {0}, {0}, -1", "bnez {0}, 1b", inout(reg) rounds => _);
    }
}

/// The instructions that `work` takes, by comparison with a loop of known length.
#[inline(never)]
pub fn instructions(work: &mut dyn FnMut()) -> u32 {
    let [known, twice] = [50_000, 100_000].map(|rounds| ticks(&mut || spin(rounds)));
    assert!(twice.abs_diff(2 * known) < known / 500, "the clock does not count instructions");
    (u64::from(ticks(work)) * 100_000 / u64::from(known)) as u32
}

/// The bytes of stack that `work` writes to.
#[inline(never)]
pub fn stack(work: &mut dyn FnMut()) -> u32 {
    const WORDS: usize = 1024;
    const PAINT: u32 = 0xC5AC_CE55;
    let top: *mut u32;
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mov {}, sp", out(reg) top);
        #[cfg(target_arch = "riscv32")]
        asm!("mv {}, sp", out(reg) top);
        for depth in 1..WORDS {
            top.sub(depth).write_volatile(PAINT);
        }
        core::hint::black_box(work)();
        let mut depth = WORDS - 1;
        while depth > 0 && top.sub(depth).read_volatile() == PAINT {
            depth -= 1;
        }
        4 * depth as u32
    }
}
