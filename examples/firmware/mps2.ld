/* ARM's MPS2 board with the AN386 image, a Cortex-M4. */

MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(reset)

SECTIONS {
  /* The weights are among the read-only data. */
  .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > FLASH
  .data : { dataStart = .; *(.data .data.*) dataEnd = .; } > RAM AT > FLASH
  .bss (NOLOAD) : { *(.bss .bss.* COMMON) zerosEnd = .; } > RAM
  dataImage = LOADADDR(.data);
  stackTop = ORIGIN(RAM) + LENGTH(RAM);
}
