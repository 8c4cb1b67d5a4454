// The functions of faultline/c.h for SystemVerilog, which that header describes. Link the
// simulation against libfaultline. An array has exactly the size of one word, flit or payload,
// and is declared from index 0.
package faultline_dpi;
  import "DPI-C" function string faultline_last_error();

  // Ends the simulation, with the reason, unless the call has worked.
  function automatic void faultline_check(input int status);
    if (status != 0) $fatal(1, "faultline: %s", faultline_last_error());
  endfunction

  import "DPI-C" function int faultline_rs_new(
    input int n, input int k, input int symbol_bits, input int polynomial, input int first_root,
    output chandle rs);
  import "DPI-C" function void faultline_rs_free(input chandle rs);
  import "DPI-C" faultline_dpi_rs_encode =
  function int faultline_rs_encode(
    input chandle rs, inout shortint unsigned word[]);
  import "DPI-C" faultline_dpi_rs_decode =
  function int faultline_rs_decode(
    input chandle rs, inout shortint unsigned word[], output int changed);

  import "DPI-C" function int faultline_crc_new(
    input int width, input longint unsigned polynomial, input longint unsigned start,
    input int is_reflected, input int is_inverted, output chandle crc);
  import "DPI-C" function void faultline_crc_free(input chandle crc);
  import "DPI-C" faultline_dpi_crc_of =
  function int faultline_crc_of(
    input chandle crc, input byte unsigned bytes[], output longint unsigned value);

  import "DPI-C" function int faultline_scenario_from_text(
    input string yaml, output chandle scenario);
  import "DPI-C" function int faultline_scenario_from_file(
    input string path, output chandle scenario);
  import "DPI-C" function void faultline_scenario_free(input chandle scenario);
  import "DPI-C" function int faultline_scenario_set(
    input chandle scenario, input string key_path, input string value);

  import "DPI-C" function int faultline_channel_new(
    input chandle scenario, input int lane, output chandle channel);
  import "DPI-C" function void faultline_channel_free(input chandle channel);
  import "DPI-C" faultline_dpi_channel_damage =
  function int faultline_channel_damage(
    input chandle channel, inout shortint unsigned symbols[], input int symbol_bits,
    output longint bits_flipped);

  import "DPI-C" function int faultline_port_new(input chandle scenario, output chandle port);
  import "DPI-C" function void faultline_port_free(input chandle port);
  import "DPI-C" function int faultline_port_sizes(
    input chandle port, output int flit_bytes, output int payload_bytes);
  import "DPI-C" faultline_dpi_port_send =
  function int faultline_port_send(
    input chandle port, input int has_payload, input byte unsigned payload[], output int taken,
    inout byte unsigned flit[]);
  import "DPI-C" faultline_dpi_port_receive =
  function int faultline_port_receive(
    input chandle port, input byte unsigned flit[], input int is_flagged);
  import "DPI-C" faultline_dpi_port_deliver =
  function int faultline_port_deliver(
    input chandle port, output int delivered, inout byte unsigned payload[]);
  import "DPI-C" function int faultline_port_status(
    input chandle port, output longint oldest, output longint next, output longint expected,
    output int wants_retraining);
  import "DPI-C" function int faultline_port_restart(
    input chandle port, input longint peer_oldest, input longint peer_next,
    input longint peer_expected);
endpackage
