// From the elements within a scope to definitions, and back.
#pragma once

#include <deque>
#include <span>
#include <string>

#include "warpline/metrics/definition.h"
#include "warpline/metrics/markup.h"

namespace warpline::metrics {

inline constexpr std::size_t kBytesOfDefinition = 100;  // Apart from its texts.

/// Counts towards the size of a file with its tables and bases written out, and throws past the limit.
void charge(std::size_t& expanded_bytes, std::size_t more, const Place& place);

/// Appends what the scope's elements define, with groups spelled out. Throws DefinitionError.
void append_definitions(const Element& scope, std::string_view file, TextStore& store,
                        std::deque<Definition>& definitions, std::size_t& expanded_bytes);

/// Throws DefinitionError if the name or a formula breaks the rules of syntax.
void check_syntax(const Definition& definition);

/// A file that defines these for every GPU.
std::string to_markup(std::span<const Definition* const> definitions);

}  // namespace warpline::metrics
