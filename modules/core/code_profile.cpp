#include "warpline/core/code_profile.h"

#include "warpline/isa/demangle.h"

namespace warpline {

CodeProfile::CodeProfile(std::uint32_t number, const isa::Kernel& kernel)
    : id(number), name(isa::demangled(kernel.info().name)), listing(kernel.listing()), counts(listing.size()) {}

}  // namespace warpline
