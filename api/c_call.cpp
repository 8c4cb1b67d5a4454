#include "api/c_call.h"

namespace faultline::api {
namespace {

// Of a fixed size, so that noting an error cannot fail.
thread_local std::array<char, 4096> last_error{};

int note_error(int status, std::string_view text) noexcept {
  last_error[text.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

}  // namespace

int c_call(std::initializer_list<const void*> pointers,
           const std::function<void()>& work) noexcept {
  try {
    require(std::ranges::count(pointers, nullptr) == 0, "a pointer is null");
    work();
    return FAULTLINE_OK;
  } catch (const harness::InputError& error) {
    return note_error(FAULTLINE_BAD_SCENARIO, error.what());
  } catch (const std::invalid_argument& error) {
    return note_error(FAULTLINE_BAD_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return note_error(FAULTLINE_FAILED, error.what());
  } catch (...) {
    return note_error(FAULTLINE_FAILED, "a callback has thrown");
  }
}

void require(bool holds, const char* what_is_right) {
  if (!holds) throw std::invalid_argument(what_is_right);
}

}  // namespace faultline::api

const char* faultline_last_error() { return faultline::api::last_error.data(); }
const char* faultline_version() { return FAULTLINE_VERSION; }
