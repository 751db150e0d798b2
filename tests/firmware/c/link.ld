/* QEMU loads .data straight into RAM; a real board must copy it from flash. */
MEMORY {
  FLASH : ORIGIN = DEFINED(FLASH_ORIGIN) ? FLASH_ORIGIN : 0, LENGTH = 256K
  RAM : ORIGIN = DEFINED(RAM_ORIGIN) ? RAM_ORIGIN : 0x20000000, LENGTH = 16K
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) KEEP(*(.init)) KEEP(*(.fini)) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : { *(.data*) } > RAM
  .bss : { __bss_start__ = .; *(.bss*) *(COMMON) __bss_end__ = .; } > RAM
  end = .; __end__ = .; __stack = ORIGIN(RAM) + LENGTH(RAM);
}
