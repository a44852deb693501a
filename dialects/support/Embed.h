#pragma once

/// Puts the file at `path` between `nameBegin` and `nameEnd`. Not #embed: ccache does not see what
/// that reads, and would go on giving the old contents.
#define EMBED_FILE(name, path)                                                                     \
  asm(".pushsection .rodata\n.balign 8\n" #name "Begin: .incbin \"" path "\"\n" #name              \
      "End: .popsection");                                                                         \
  extern "C" const unsigned char name##Begin[], name##End[]
