#pragma once

#include "compiler/frontends/Frontend.h"

namespace tfaot::fuzz {

/// Writes a model's file, and takes it as far as the plans. A refusal must have a message.
void planModel(const Frontend &frontend, const char *path, std::string_view bytes);

} // namespace tfaot::fuzz
