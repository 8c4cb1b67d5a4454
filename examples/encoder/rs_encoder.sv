// A systematic Reed-Solomon encoder that takes WIDTH symbols a clock, the first in the highest
// bits. WIDTH must divide K and N - K. It is not ready while the parity goes out.
module rs_encoder #(
    parameter int N = 544,
    parameter int K = 514,
    parameter int M = 10,
    parameter int POLYNOMIAL = 'h409,
    parameter int WIDTH = 2
) (
    input  logic               clock,
    input  logic               reset,
    input  logic               in_valid,
    output logic               in_ready,
    input  logic [WIDTH*M-1:0] in_data,
    output logic               out_valid,
    output logic [WIDTH*M-1:0] out_data
);
  localparam int PARITY = N - K;

  function automatic logic [M-1:0] multiply(input logic [M-1:0] a, input logic [M-1:0] b);
    logic [M-1:0] product;
    integer i;
    product = 0;
    for (i = M - 1; i >= 0; i = i - 1)
      product = product << 1 ^ (product[M-1] ? POLYNOMIAL[M-1:0] : 0) ^ (b[i] ? a : 0);
    multiply = product;
  endfunction

  // The product of (x + a^r) for r from 0 to roots - 1, without its leading 1.
  function automatic logic [PARITY*M-1:0] generator(input integer roots);
    logic [PARITY*M-1:0] terms, next;
    logic [M-1:0] root;
    integer r, i;
    terms = 1;
    root  = 1;
    for (r = 0; r < roots; r = r + 1) begin
      next = 0;
      for (i = PARITY - 1; i >= 0; i = i - 1)
        next = next << M | {{(PARITY - 1) * M{1'b0}}, multiply(terms[i*M+:M], root)};
      terms = next ^ terms << M;
      root  = multiply(root, 2);
    end
    generator = terms;
  endfunction

    // Row b is what bit b of the feedback adds to the remainder.
  function automatic logic [M*PARITY*M-1:0] rows_of(input logic [PARITY*M-1:0] terms);
    logic [M*PARITY*M-1:0] rows;
    integer b, i;
    rows = 0;
    for (b = M - 1; b >= 0; b = b - 1)
      for (i = PARITY - 1; i >= 0; i = i - 1)
        rows = rows << M | {{(M * PARITY - 1) * M{1'b0}}, multiply(terms[i*M+:M], 1 << b)};
    rows_of = rows;
  endfunction

  localparam logic [M*PARITY*M-1:0] ROWS = rows_of(generator(PARITY));
  // Icarus builds a constant anew at each use.
  wire [M*PARITY*M-1:0] rows = ROWS;

  function automatic logic [PARITY*M-1:0] divide(input logic [PARITY*M-1:0] so_far,
                                                 input logic [WIDTH*M-1:0] symbols);
    logic [PARITY*M-1:0] rest;
    logic [M-1:0] feedback;
    rest = so_far;
    for (int s = WIDTH - 1; s >= 0; s--) begin
      feedback = symbols[s*M+:M] ^ rest[PARITY*M-1-:M];
      rest = rest << M;
      for (int b = 0; b < M; b++) if (feedback[b]) rest = rest ^ rows[b*PARITY*M+:PARITY*M];
    end
    divide = rest;
  endfunction

  logic [PARITY*M-1:0] remainder;
  int sent;  // Symbols of this codeword.
  assign in_ready = sent < K;

  always_ff @(posedge clock) begin
    out_valid <= !reset && (in_valid || !in_ready);
    out_data  <= in_ready ? in_data : remainder[PARITY*M-1-:WIDTH*M];
    if (reset) begin
      remainder <= 0;
      sent <= 0;
    end else if (in_valid || !in_ready) begin
      remainder <= in_ready ? divide(remainder, in_data) : remainder << WIDTH * M;
      sent <= sent + WIDTH == N ? 0 : sent + WIDTH;
    end
  end
endmodule
