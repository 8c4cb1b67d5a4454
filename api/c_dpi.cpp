// The functions of faultline_dpi.sv that take arrays. Those are open ones, so their sizes are
// checked.

#include "api/c_call.h"

// IEEE 1800 has the simulator supply these two. No other program calls what follows.
extern "C" [[gnu::weak]] void* svGetArrayPtr(void* array);
extern "C" [[gnu::weak]] int svSizeOfArray(void* array);

namespace faultline::api {
namespace {

template <typename Element>
std::span<Element> elements_of(void* array) {
  require(svGetArrayPtr != nullptr && svSizeOfArray != nullptr && svGetArrayPtr(array) != nullptr,
          "the simulator does not give this array in C's layout");
  return {static_cast<Element*>(svGetArrayPtr(array)), svSizeOfArray(array) / sizeof(Element)};
}

std::uint16_t* word_of(const faultline_rs* rs, void* array) {
  const auto word = elements_of<std::uint16_t>(array);
  require(word.size() == rs->codec.length(), "the array must have the n symbols of one word");
  return word.data();
}

std::uint8_t* bytes_of(void* array, std::size_t size) {
  const auto bytes = elements_of<std::uint8_t>(array);
  require(bytes.size() == size, "the array must have the size that faultline_port_sizes gives");
  return bytes.data();
}

int dpi_call(std::initializer_list<const void*> pointers, const std::function<int()>& work) {
  int status = FAULTLINE_OK;
  const int refusal = c_call(pointers, [&] { status = work(); });
  return refusal != FAULTLINE_OK ? refusal : status;
}

}  // namespace

extern "C" {

int faultline_dpi_rs_encode(faultline_rs* rs, void* word) {
  return dpi_call({rs}, [&] { return faultline_rs_encode(rs, word_of(rs, word), 1); });
}

int faultline_dpi_rs_decode(faultline_rs* rs, void* word, int* changed) {
  return dpi_call({rs}, [&] { return faultline_rs_decode(rs, word_of(rs, word), 1, changed); });
}

int faultline_dpi_crc_of(const faultline_crc* crc, void* array, std::uint64_t* value) {
  return dpi_call({}, [&] {
    const auto bytes = elements_of<std::uint8_t>(array);
    return faultline_crc_of(crc, bytes.data(), std::ssize(bytes), 1, value);
  });
}

int faultline_dpi_channel_damage(faultline_channel* channel, void* array, int symbol_bits,
                                 std::int64_t* bits_flipped) {
  return dpi_call({}, [&] {
    const auto symbols = elements_of<std::uint16_t>(array);
    return faultline_channel_damage(channel, symbols.data(), std::ssize(symbols), symbol_bits,
                                    bits_flipped);
  });
}

int faultline_dpi_port_send(faultline_port* port, int has_payload, void* payload, int* taken,
                            void* flit) {
  return dpi_call({port}, [&] {
    return faultline_port_send(port, has_payload, bytes_of(payload, port->stepped.payload_bytes()),
                               taken, bytes_of(flit, port->stepped.flit_bytes()));
  });
}

int faultline_dpi_port_receive(faultline_port* port, void* flit, int is_flagged) {
  return dpi_call({port}, [&] {
    return faultline_port_receive(port, bytes_of(flit, port->stepped.flit_bytes()), is_flagged);
  });
}

int faultline_dpi_port_deliver(faultline_port* port, int* delivered, void* payload) {
  return dpi_call({port}, [&] {
    return faultline_port_deliver(port, delivered,
                                  bytes_of(payload, port->stepped.payload_bytes()));
  });
}

}  // extern "C"

}  // namespace faultline::api
