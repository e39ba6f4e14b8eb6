// wmma, in terms of the machine's own loads, stores and products, as the assembler has it from Ampere on.
//
// A product has up to 16 rows and 8 columns. So m16n16 is two side by side and m32n8 two above each other, and m8n32 is
// m32n8 transposed: its B is the left factor.
#include <map>

#include "warpline/ptx/decode/address.h"
#include "warpline/ptx/decode/matrix_form.h"
#include "warpline/ptx/execute/memory.h"
#include "warpline/ptx/execute/system.h"

namespace warpline::ptx {
namespace {

constexpr unsigned kLines = 8;
constexpr unsigned kLanesPerLine = 4;

enum class Role : std::uint8_t { left, right, sums };

/// Where a tile starts in its matrix.
struct Tile {
  unsigned line, element;
};

/// Which part of a matrix each register holds.
struct Fragment {
  Element type;
  unsigned run;             // The neighbouring elements of a line that a lane has.
  std::vector<Tile> tiles;  // Each in run * width / 32 registers.
  unsigned registers;       // Factors of f16 repeat their tiles to fill eight.

  Fragment(const MatrixForm& form, Role role, Element element)
      : type(element), run(role == Role::sums ? 2 : std::max(32 / width_of(element), 1U)) {
    const unsigned rows = std::max(form.m, form.n);
    const unsigned columns = std::min(form.m, form.n);
    const unsigned lines = role == Role::right ? columns : rows;
    const unsigned together = role == Role::right ? kLines : std::min(rows, 2 * kLines);
    for (unsigned first = 0; first < lines; first += together) {
      for (unsigned at = 0; at < (role == Role::sums ? columns : form.k); at += run * kLanesPerLine) {
        for (unsigned line = first; line < first + together; line += kLines) tiles.push_back({line, at});
      }
    }
    registers = role != Role::sums && element == Element::f16 ? 8 : words();
  }

  [[nodiscard]] unsigned tile_words() const { return run * width_of(type) / 32; }
  [[nodiscard]] unsigned words() const { return tiles.size() * tile_words(); }
  [[nodiscard]] unsigned bytes(unsigned elements) const { return elements * width_of(type) / 8; }
};

bool is_transposed(const MatrixForm& form) { return form.n > form.m; }

enum class Matrix : std::uint8_t { a, b, c };

Role role_of(Matrix matrix, const MatrixForm& form) {
  if (matrix == Matrix::c) return Role::sums;
  return (matrix == Matrix::a) != is_transposed(form) ? Role::left : Role::right;
}

/// Moves a fragment between registers and a matrix in memory.
class Transfer {
 public:
  Transfer(Decoder& d, const MatrixForm& form, Matrix matrix, Node::Kind kind)
      : builder_(d.builder), fragment_(form, role_of(matrix, form), form.types[0]) {
    const bool by_columns = form.by_columns[0];
    const bool lines_are_columns = matrix == Matrix::b || (matrix == Matrix::c && is_transposed(form));
    across_ = by_columns != lines_are_columns;
    if (across_ && width_of(fragment_.type) < 8) d.unsupported();
    Address address(d, kind == Node::load ? 1 : 0);
    address.require_one_of({StateSpace::generic, StateSpace::global, StateSpace::shared});
    access_ = address.node(kind, kNothing);
    const unsigned rows = matrix == Matrix::b ? form.k : form.m;
    const unsigned columns = matrix == Matrix::a ? form.k : form.n;
    stride_ = d.operand_count() > 2 ? d.read(2, kWord)[0] : builder_.literal(by_columns ? rows : columns);
    uses_ldmatrix_ = matrix != Matrix::c && access_.access.space == StateSpace::shared &&
                     (across_ ? width_of(fragment_.type) == 16 : width_of(fragment_.type) <= 16);
  }

  [[nodiscard]] const Fragment& fragment() const { return fragment_; }

  /// Loads or stores the fragment's words.
  void move(const Words& words) {
    if (uses_ldmatrix_) return load_with_ldmatrix(words);
    const unsigned count = fragment_.tile_words();
    for (std::size_t index = 0; index < fragment_.tiles.size(); ++index) {
      const Tile tile = fragment_.tiles[index];
      const Words its_words = slice(words, index * count, count);
      if (!across_) {
        move_along(tile, its_words);
      } else if (width_of(fragment_.type) == 16) {
        move_transposed(tile, its_words[0]);
      } else {
        move_by_elements(tile, its_words);
      }
    }
  }

 private:
  void move_along(Tile tile, const Words& words) {
    const unsigned bytes = 4 * words.size();
    emit_access(at(tile, {0, 0, 1, 2, 4}, {bytes, 2 * bytes}), bytes, words);
  }

  void move_transposed(Tile tile, Value word) {
    const Words as_in_memory = builder_.temporaries(1);
    if (access_.kind == Node::store) builder_.emit(transpose_tile(as_in_memory[0], word));
    move_along({tile.element, tile.line}, as_in_memory);
    if (access_.kind == Node::load) builder_.emit(transpose_tile(word, as_in_memory[0]));
  }

  void move_by_elements(Tile tile, const Words& words) {
    const unsigned run = fragment_.run;
    const unsigned bytes = fragment_.bytes(1);
    const Words parts = bytes == 1 ? builder_.temporaries(run) : words;
    const unsigned count = parts.size() / run;
    for (unsigned index = 0; index < run; ++index) {
      emit_access(at({tile.element + index, tile.line}, {run, 2 * run}, {0, 0, bytes, 2 * bytes, 4 * bytes}), bytes,
                  slice(parts, index * count, count));
    }
    if (bytes != 1) return;
    const auto pair = [&](unsigned first) {
      return builder_.compute("prmt.b32", {parts[first], parts[first + 1], builder_.literal(0x40)});
    };
    builder_.emit("prmt.b32", words, {pair(0), pair(2), builder_.literal(0x5410)});
  }

  /// Four tiles at a time. Each eight lanes name the lines of one.
  void load_with_ldmatrix(const Words& words) {
    const auto in_memory = [&](std::size_t index) {
      const Tile tile = index < words.size() ? fragment_.tiles[index] : Tile{};
      return across_ ? Tile{tile.element, tile.line} : tile;
    };
    const LaneWeights lines{1, 2, 4, in_memory(1).line, in_memory(2).line};
    const LaneWeights bytes{0, 0, 0, fragment_.bytes(in_memory(1).element), fragment_.bytes(in_memory(2).element)};
    for (std::size_t first = 0; first < words.size(); first += 4) {
      builder_.emit(load_tiles(at(in_memory(first), lines, bytes),
                               slice(words, first, std::min<std::size_t>(words.size(), 4)), across_));
    }
  }

  /// An access near `start`, whose line is one of memory. The weights are the same in every call.
  Node at(Tile start, const LaneWeights& lines, const LaneWeights& bytes) {
    Words& address = addresses_[start.line];
    if (address.empty()) {
      address = builder_.temporaries(2);
      builder_.emit(
          {.handlers = &kFragmentAddress,
           .results = address,
           .sources = access_.sources + Words{stride_, builder_.literal(start.line), builder_.literal(packed(lines)),
                                              builder_.literal(packed(bytes))},
           .mode = detail_bits(width_of(fragment_.type))});
    }
    Node node = access_;
    node.sources = address;
    node.access.offset += fragment_.bytes(start.element);
    return node;
  }

  void emit_access(Node node, unsigned bytes, const Words& words) {
    node.access.bytes = bytes;
    if (node.kind == Node::load) {
      node.handlers = &load_handlers(node.access.space, bytes, false);
      node.results = words;
    } else {
      node.handlers = &store_handlers(node.access.space, bytes);
      node.sources = node.sources + words;
    }
    builder_.emit(std::move(node));
  }

  Builder& builder_;
  Fragment fragment_;
  bool across_ = false;  // A line of a tile takes one element from each of several lines of memory.
  bool uses_ldmatrix_ = false;
  Node access_;  // To the start of the matrix, with no handlers of its own.
  Value stride_ = kZero;
  std::map<unsigned, Words> addresses_;  // By line of memory.
};

void decode_transfer(Decoder& d, Node::Kind kind) {
  const Matrix matrix = kind == Node::load ? static_cast<Matrix>(d.require("a|b|c")) : Matrix::c;
  if (kind == Node::store) d.require("d");
  const MatrixForm form(d);
  if (form.types.size() != 1 || form.by_columns.size() != 1) d.unsupported();
  const Element type = form.types[0];
  if (matrix == Matrix::c ? !form.has_sums_of(type, MatrixFamily::wmma)
                          : !form.has_factors_of(type, MatrixFamily::wmma))
    d.unsupported();

  Transfer transfer(d, form, matrix, kind);
  const Fragment& fragment = transfer.fragment();
  if (kind == Node::store) return transfer.move(read_fragment(d, 1, type, fragment.registers));
  const Words loaded = d.builder.temporaries(fragment.words());
  transfer.move(loaded);
  const Words targets = fragment_target(d, 0, type, fragment.registers);
  for (std::size_t first = 0; first < targets.size(); first += loaded.size())
    d.builder.move(slice(targets, first, loaded.size()), loaded);
}

void decode_product(Decoder& d) {
  MatrixForm form(d);
  if (form.types.size() == 2) form.types.insert(form.types.begin() + 1, 2, Element::f16);
  Product product;
  Node node = form.take_product(d, MatrixFamily::wmma, product);
  if (product.a != product.b) d.unsupported();
  const auto read = [&](std::size_t operand, Role role, Element type) {
    const Fragment fragment(form, role, type);
    return slice(read_fragment(d, operand, type, fragment.registers), 0, fragment.words());
  };
  const Words left = read(is_transposed(form) ? 2 : 1, Role::left, product.a);
  const Words right = read(is_transposed(form) ? 1 : 2, Role::right, product.a);
  const Words c = read(3, Role::sums, form.types[3]);
  const Words targets = fragment_target(d, 0, form.types[0], Fragment(form, Role::sums, form.types[0]).words());

  // The depth of TensorFloat-32 takes two products, each of which rounds.
  const unsigned steps = product.a == Element::tf32 ? 2 : 1;
  const unsigned parts = form.m * form.n > kLines * kLines ? 2 : 1;
  product.row_tiles = parts;
  product.depth_tiles = form.k * width_of(product.a) / (32 * kLanesPerLine) / steps;
  const auto share = [&](const Words& words, unsigned tiles, unsigned part, unsigned step) {
    return slice(words, (part * steps + step) * tiles % words.size(), tiles);
  };
  Words results;
  for (unsigned part = 0; part < parts; ++part) {
    node.results = slice(c, part * c.size() / parts, c.size() / parts);
    for (unsigned step = 0; step < steps; ++step) {
      node.sources = share(left, product.row_tiles * product.depth_tiles, part, step) +
                     share(right, product.depth_tiles, part, step) + node.results;
      node.results = d.builder.temporaries(targets.size() / parts);
      emit_product(d, node, product);
    }
    results = results + node.results;
  }
  d.builder.move(targets, results);
}

}  // namespace

void decode_wmma(Decoder& d) {
  if (d.opcode.take("mma")) return decode_product(d);
  decode_transfer(d, d.require("load|store") == 0 ? Node::load : Node::store);
}

}  // namespace warpline::ptx
