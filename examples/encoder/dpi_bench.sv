// Checks the encoder live. Each of its codewords must be Faultline's, and must come back from
// Faultline's decoder after a noisy lane.
module dpi_bench;
  import faultline_dpi::*;
  localparam int N = 544, K = 514, M = 10, CODEWORDS = 200;

  logic clock = 0, reset = 1, in_valid = 1, in_ready, out_valid;
  logic [2*M-1:0] in_data = 1, out_data;
  rs_encoder encoder (.*);

  chandle codec, scenario, lane;
  initial begin
    faultline_check(faultline_rs_new(N, K, M, 0, 0, codec));
    faultline_check(faultline_scenario_from_text("phy: {channel: {ber: 5e-4}}", scenario));
    faultline_check(faultline_channel_new(scenario, 0, lane));
  end

  shortint unsigned made[N], golden[N];
  int fed = 0, seen = 0, codewords = 0, corrected = 0;

  function automatic bit differs();
    differs = 0;
    foreach (made[at]) differs |= made[at] != golden[at];
  endfunction

  task automatic check_codeword();
    longint flipped;
    int changed;
    faultline_check(faultline_rs_encode(codec, golden));
    if (differs()) $fatal(1, "codeword %0d is not Faultline's", codewords);
    faultline_check(faultline_channel_damage(lane, made, M, flipped));
    faultline_check(faultline_rs_decode(codec, made, changed));
    if (differs()) $fatal(1, "codeword %0d did not survive %0d errors", codewords, flipped);
    corrected += changed;
    codewords++;
  endtask

  always #1 clock = !clock;
  always @(posedge clock) begin
    reset <= 0;
    if (!reset && out_valid) begin
      made[seen++] = 16'(out_data[2*M-1:M]);
      made[seen++] = 16'(out_data[M-1:0]);
    end
    if (seen == N) begin
      check_codeword();
      {fed, seen} = 0;
    end
    if (!reset && in_ready) begin
      golden[fed++] = 16'(in_data[2*M-1:M]);
      golden[fed++] = 16'(in_data[M-1:0]);
      in_data <= 20'($urandom);
    end
    if (codewords == CODEWORDS) begin
      $display("%0d codewords match live, with %0d symbols corrected", codewords, corrected);
      $finish;
    end
  end
endmodule
