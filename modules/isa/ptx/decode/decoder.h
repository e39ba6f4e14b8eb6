#pragma once

#include "warpline/ptx/decode/symbols.h"

namespace warpline::ptx {

class Translator;

/// One instruction on its way into the graph: its modifiers, and its operands as values. Throws DecodeError.
class Decoder {
 public:
  Decoder(const Instruction& instruction, Translator& owner);

  Opcode opcode;
  Translator& translator;
  Builder& builder;

  [[noreturn]] void unsupported() const;
  /// Like Opcode::take, for a modifier that must be there.
  unsigned require(std::string_view alternatives);
  Type take_type();
  FormMatch require_form(const Opcode& wanted) const;

  [[nodiscard]] std::size_t operand_count() const { return instruction_.operands.size(); }
  const Operand& operand(std::size_t index);
  /// The elements of a vector in braces, a vector register or a pair; a scalar is its own only element.
  std::vector<Operand> elements(const Operand& operand);
  const Symbol& symbol(const Operand& operand);

  /// Of a wider register, the low words.
  Words read(const Operand& operand, Type type);
  Words read(std::size_t index, Type type) { return read(operand(index), type); }
  /// Where to put a result. A wider register gets it extended when the instruction is finished.
  Words target(const Operand& operand, Type type);
  Words target(std::size_t index, Type type) { return target(operand(index), type); }
  /// For "a|p" the predicate p, and otherwise one that nothing reads.
  Value second_target(const Operand& operand);
  static const Operand& first_of(const Operand& operand) {
    return operand.kind == Operand::pair ? operand.elements[0] : operand;
  }

  /// Checks that every modifier and operand was understood.
  void finish();

 private:
  struct Extension {
    Words words;
    bool is_signed;
  };

  Words register_words(const Operand& operand, const Symbol& symbol, Type type);
  Words address_of(const Symbol& variable, std::uint64_t offset);

  const Instruction& instruction_;
  std::size_t operands_used_ = 0;
  std::vector<Extension> extensions_;
};

/// The value of a register such as %tid.x, in two words. Nothing if there is none of that name.
std::optional<Words> read_special_register(std::string_view name, Decoder& decoder);

/// Takes a comparison such as .le, and gives the lanes::Relation bits for which it holds.
unsigned take_relations(Decoder& d);

/// Values of `type` side by side in words, as memory would hold them.
Words pack(Decoder& d, const std::vector<Operand>& elements, Type type);
/// The reverse, starting `offset` bytes into `words`.
void unpack(Decoder& d, const Words& words, const std::vector<Operand>& elements, Type type, unsigned offset = 0);

/// For an instruction that is more than a row in a table of forms.
struct InstructionDecoder {
  std::string_view mnemonic;
  void (*decode)(Decoder&);
};

std::span<const InstructionDecoder> data_decoders();
std::span<const InstructionDecoder> video_decoders();
std::span<const InstructionDecoder> memory_decoders();
std::span<const InstructionDecoder> control_decoders();
std::span<const InstructionDecoder> call_decoders();
std::span<const InstructionDecoder> matrix_decoders();
std::span<const InstructionDecoder> async_decoders();
std::span<const InstructionDecoder> texture_decoders();
/// Those of all the tables above.
std::span<const InstructionDecoder> all_decoders();

/// Decodes an instruction that has a form: a result, then its sources.
void decode_by_form(Decoder& decoder);

}  // namespace warpline::ptx
