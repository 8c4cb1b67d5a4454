#include "link/flit_codec.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <tuple>
#include <utility>

#include "core/ensure.h"

namespace faultline::link {
namespace {

// In the order of Field.
template <typename AnyFlit>
auto members_of(AnyFlit& flit) {
  auto& header = flit.link;
  auto& id = flit.packet.id;
  return std::tie(header.kind, header.has_ack, header.has_nak, header.has_credit, header.pass,
                  header.nak_pass, header.credit_channel, header.sequence, header.ack, header.nak,
                  header.credit_limit, header.is_implied, header.is_replay, header.follows_payload,
                  header.is_selective, header.is_init, header.is_echo, header.has_total,
                  id.flow.channel, id.flow.source, id.flow.destination, id.sequence);
}

struct FieldValues {
  static FieldValues of(const Flit& flit) {
    return std::apply(
        [](auto... members) { return FieldValues{{static_cast<std::uint32_t>(members)...}}; },
        members_of(flit));
  }

  void copy_to(Flit& flit) const {
    const std::uint32_t* value = values.data();
    std::apply([&]<typename... Types>(
                   Types&... members) { ((members = static_cast<Types>(*value++)), ...); },
               members_of(flit));
  }

  std::uint32_t& operator[](Field field) { return values[static_cast<std::size_t>(field)]; }
  std::uint32_t operator[](Field field) const { return values[static_cast<std::size_t>(field)]; }

  std::array<std::uint32_t, static_cast<std::size_t>(Field::kPacketSequence) + 1> values;
};

// Into bits that are zero.
void put_bits(std::span<std::uint8_t> bytes, int first_bit, int bits, std::uint64_t value) {
  const int end = first_bit + bits;
  value = (value & ((std::uint64_t{1} << bits) - 1)) << (-end & 7);
  for (int at = (end - 1) / 8; value != 0; --at, value >>= 8)
    bytes[at] |= static_cast<std::uint8_t>(value);
}

std::uint64_t get_bits(std::span<const std::uint8_t> bytes, int first_bit, int bits) {
  const int end = first_bit + bits;
  std::uint64_t value = 0;
  for (int at = first_bit / 8; at * 8 < end; ++at) value = value << 8 | bytes[at];
  return value >> (-end & 7) & ((std::uint64_t{1} << bits) - 1);
}

void put_fields(const std::vector<FieldPlace>& places, const FieldValues& fields,
                std::span<std::uint8_t> bytes) {
  for (const auto& [field, first_bit, bits, shift] : places)
    put_bits(bytes, first_bit, bits, fields[field] >> shift);
}

void get_fields(const std::vector<FieldPlace>& places, std::span<const std::uint8_t> bytes,
                FieldValues& fields) {
  for (const FieldPlace& place : places) fields[place.field] |= value_of(place, bytes);
}

void put_form(const Choice& choice, const FieldValues& fields, std::span<std::uint8_t> bytes) {
  for (const Form& form : choice.forms) {
    if (std::ranges::any_of(form.implies, [&](const auto& implied) {
          return fields[implied.first] != implied.second;
        }))
      continue;
    for (const Mark& mark : form.marks) put_bits(bytes, mark.first_bit, mark.bits, mark.value);
    put_fields(form.fields, fields, bytes);
    return;
  }
}

}  // namespace

std::uint64_t value_of(const FieldPlace& place, std::span<const std::uint8_t> bytes) {
  return get_bits(bytes, place.first_bit, place.bits) << place.shift;
}

const Form* form_of(const Choice& choice, std::span<const std::uint8_t> bytes) {
  const auto found = std::ranges::find_if(choice.forms, [&](const Form& form) {
    return std::ranges::all_of(form.marks, [&](const Mark& mark) {
      return get_bits(bytes, mark.first_bit, mark.bits) == mark.value;
    });
  });
  return found == choice.forms.end() ? nullptr : &*found;
}

FlitCodec::FlitCodec(FlitFormat format)
    : format_(std::move(format)), data_bytes_(format_.data_bytes()), crc_(format_.crc) {
  ensure(format_.data_bytes() > 0 && format_.bytes <= kMostFlitBytes, "a flit has room for data");
}

void FlitCodec::pack(const Flit& flit, std::span<std::uint8_t> bytes) const {
  std::ranges::fill(bytes.first(format_.bytes), 0);
  const FieldValues fields = FieldValues::of(flit);
  put_fields(format_.fields, fields, bytes);
  put_fields(format_.label, fields, bytes);
  for (const Choice& choice : format_.choices) put_form(choice, fields, bytes);

  std::array<std::uint8_t, kMostFlitBytes> filler;
  const std::uint8_t* data = filler.data();
  if (flit.packet.payload) {
    ensure(flit.packet.payload->size() == data_bytes_, "a real payload fills its flit");
    data = flit.packet.payload->data();
  } else {
    write_filler(flit.packet.id, {filler.data(), data_bytes_});
  }
  for (const ByteRange& range : format_.data) {
    std::copy_n(data, range.size(), &bytes[range.first]);
    data += range.size();
  }
  fill_in_crc(bytes);
}

std::uint64_t FlitCodec::stored_crc(std::span<const std::uint8_t> bytes) const {
  const auto& [covered, zeros, order] = format_.crc_place;
  const int width = format_.crc.width;
  const std::uint64_t crc = crc_.of(bytes.subspan(covered.first, covered.size()), zeros);
  if (order == CrcPlace::Order::kBitsReversed) return reverse_bits(crc, width);
  return order == CrcPlace::Order::kLowestByteFirst || width == 0
             ? crc
             : boost::endian::endian_reverse(crc << (64 - width));
}

void FlitCodec::fill_in_crc(std::span<std::uint8_t> bytes) const {
  std::uint64_t crc = stored_crc(bytes);
  for (std::uint8_t& byte : bytes.subspan(format_.crc_place.covered.end, format_.crc.bytes()))
    byte = static_cast<std::uint8_t>(std::exchange(crc, crc >> 8));
}

bool FlitCodec::passes_crc(std::span<const std::uint8_t> bytes) const {
  const int width = format_.crc.width;
  if (width == 0) return true;
  std::uint64_t difference = stored_crc(bytes);
  for (int at = 0; at < format_.crc.bytes(); ++at)
    difference ^= std::uint64_t{bytes[format_.crc_place.covered.end + at]} << (8 * at);
  // The bits that fill up its last byte are not checked.
  return format_.crc_place.order == CrcPlace::Order::kHighestFirst
             ? boost::endian::endian_reverse(difference) >> (64 - width) == 0
             : difference << (64 - width) == 0;
}

void FlitCodec::unpack(std::span<const std::uint8_t> bytes, Flit& flit) const {
  FieldValues fields{};
  get_fields(format_.fields, bytes, fields);
  get_fields(format_.label, bytes, fields);
  bool is_readable = true;
  for (const Choice& choice : format_.choices) {
    const Form* form = form_of(choice, bytes);
    is_readable = is_readable && form != nullptr;
    if (form == nullptr) continue;
    for (const auto& [field, value] : form->implies) fields[field] = value;
    get_fields(form->fields, bytes, fields);
  }
  fields.copy_to(flit);
  flit.packet.payload.reset();
  if (!is_readable || (flit.link.kind == FlitKind::kControl && !format_.has_control_flits))
    flit.link.kind = FlitKind::kBlank;

  std::array<std::uint8_t, kMostFlitBytes> data;
  std::uint8_t* end = data.data();
  for (const ByteRange& range : format_.data)
    end = std::copy_n(&bytes[range.first], range.size(), end);
  if (!is_filler(flit.packet.id, {data.data(), end}))
    flit.packet.payload = std::make_shared<const std::vector<std::uint8_t>>(data.data(), end);
}

}  // namespace faultline::link
