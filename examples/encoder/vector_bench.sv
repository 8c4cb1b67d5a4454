// Feeds vectors/messages.hex to the encoder, and holds its output to vectors/codewords.hex.
module vector_bench;
  parameter int CODEWORDS = 1;
  localparam int BUS = 20, MESSAGE_WORDS = 257, CODEWORD_WORDS = 272;

  logic [BUS-1:0] messages[0:CODEWORDS*MESSAGE_WORDS-1];
  logic [BUS-1:0] codewords[0:CODEWORDS*CODEWORD_WORDS-1];
  initial $readmemh("vectors/messages.hex", messages);
  initial $readmemh("vectors/codewords.hex", codewords);

  logic clock = 0, reset = 1, in_ready, out_valid;
  logic [BUS-1:0] out_data;
  int fed = 0, checked = 0, clocks = 0;
  // It pauses now and then, as a real source would.
  wire in_valid = fed < CODEWORDS * MESSAGE_WORDS && clocks % 11 != 0;
  wire [BUS-1:0] in_data = messages[fed];

  rs_encoder encoder (.*);

  always #1 clock = !clock;
  always @(posedge clock) begin
    reset  <= 0;
    clocks <= clocks + 1;
    if (!reset && in_valid && in_ready) fed <= fed + 1;
    if (!reset && out_valid) begin
      if (out_data !== codewords[checked])
        $fatal(1, "word %0d is %h, and %h is due", checked, out_data, codewords[checked]);
      checked <= checked + 1;
    end
    if (clocks > 2 * CODEWORDS * CODEWORD_WORDS) $fatal(1, "the encoder has stopped");
    if (checked == CODEWORDS * CODEWORD_WORDS) begin
      $display("%0d codewords match the vectors", CODEWORDS);
      $finish;
    end
  end
endmodule
