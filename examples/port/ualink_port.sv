// The replay rules of a UALink port: numbers, CRC, timers and buffer. docs/rtl.md describes the
// pins, and docs/ualink.md has the rules that the comments name. Byte 0 of a bus is its bits 7:0.
module ualink_port (
    input  logic          clock,
    input  logic          reset,
    output logic          done,
    input  logic [  63:0] now_ps,
    input  logic [  63:0] stall_timeout_ps,
    input  logic [   7:0] buffer_flits,
    input  logic [  19:0] replay_limit,
    input  logic          restart,
    input  logic [   8:0] restart_acked,
    input  logic [   8:0] restart_received,
    output logic          link_fault,
    input  logic          send,
    input  logic          group_start,
    input  logic          tx_valid,
    input  logic [5023:0] tx_payload,
    output logic          tx_taken,
    output logic [5119:0] tx_flit,
    input  logic          receive,
    input  logic          rx_error,
    input  logic [5119:0] rx_flit,
    output logic          rx_valid,
    output logic [5023:0] rx_payload
);
  localparam logic [2:0] ORIGINAL = 0, REPLAYED = 1, ACK = 2, REQUEST = 3, NO_COMMAND = 4;

  // Numbers run from 1 to 511.
  function automatic logic [8:0] advance(input logic [8:0] number, input logic [7:0] by);
    logic [9:0] sum;
    sum = {1'b0, number} + {2'b0, by};
    advance = sum[8:0] + {8'b0, sum > 511};
  endfunction

  function automatic logic [8:0] distance(input logic [8:0] from, input logic [8:0] to);
    distance = to - from - {8'b0, to < from};
  endfunction

  // F2. Ethernet's CRC takes 32 bits at a time, from one ROM for each byte of them.
  logic [31:0] crc_rom[0:1023];
  initial begin : fill_rom
    logic [31:0] entry;
    for (int at = 0; at < 1024; at++) begin
      entry = at % 256 << 8 * (at / 256);
      for (int i = 0; i < 32; i++) entry = entry >> 1 ^ (entry[0] ? 32'hedb88320 : 0);
      crc_rom[at] = entry;
    end
  end

  function automatic logic [31:0] crc_of(input logic [5087:0] bytes);
    logic [5119:0] covered;
    logic [  31:0] crc;
    covered = {32'b0, bytes};
    crc = '1;
    for (int word = 0; word < 160; word++) begin
      crc = crc ^ covered[32*word+:32];
      crc = crc_rom[{2'd0, crc[7:0]}] ^ crc_rom[{2'd1, crc[15:8]}] ^
          crc_rom[{2'd2, crc[23:16]}] ^ crc_rom[{2'd3, crc[31:24]}];
    end
    for (int i = 0; i < 32; i++) crc_of[i] = !crc[31-i];
  endfunction

  // The sender holds `held` flits from `head` on, and has yet to replay the last `to_replay`.
  logic [5023:0] buffer[0:255];
  logic [7:0] head, held, to_replay;
  logic [8:0] acked;
  logic [63:0] freed_at_ps;
  logic starts_replay, has_requested_in_group;
  logic [2:0] countdown;
  logic [3:0] ignore, nops_owed;
  logic [1:0] to_hear;

  logic [8:0] last, requested;
  logic [2:0] bad;
  logic waiting;
  logic [19:0] waited;
  logic [1:0] copies;

  // What the next slot holds: T1, T2, T3 and T6.
  wire starting = nops_owed != 0 || to_hear != 0;
  wire replays = !starting && to_replay != 0;
  wire takes = !starting && !replays && tx_valid && held < buffer_flits;
  wire [7:0] place = replays ? held - to_replay : held;
  wire [7:0] address = head + place;
  wire [8:0] own = starting ? acked : advance(acked, place + {7'b0, replays || takes});
  wire is_explicit = countdown == 1 || (replays && starts_replay);
  wire group_is_taken = has_requested_in_group && !group_start;
  wire requests = !is_explicit && copies != 0 && !group_is_taken;
  wire [8:0] named = !requests ? last : copies == 3 ? advance(last, 1) : requested;
  wire [15:0] header = is_explicit ? {replays ? REPLAYED : ORIGINAL, replays || takes, 3'b0, own}
                                   : {requests ? REQUEST : ACK, replays || takes, named, own[2:0]};

  // What has come in: R3, R4 and R5.
  wire [2:0] rx_opcode = rx_flit[5015:5013];
  wire rx_has_payload = rx_flit[5012];
  wire [8:0] rx_named = rx_flit[5011:5003], rx_own = rx_flit[5008:5000];
  wire rx_is_explicit = rx_opcode <= REPLAYED;
  wire rx_is_zero = rx_opcode != NO_COMMAND && (rx_is_explicit ? rx_own : rx_named) == 0;
  wire [8:0] freed = distance(acked, restart ? restart_acked : rx_named);
  wire [7:0] left = held - freed[7:0];
  wire [8:0] due = advance(last, {7'b0, rx_has_payload});
  wire fits = rx_is_explicit ? rx_own == due : rx_own[2:0] == due[2:0];
  wire is_trusted = rx_is_explicit || (bad != 7 && !waiting);
  wire is_at_limit = {1'b0, waited} + 21'd1 >= {1'b0, replay_limit};

  // Every step takes one clock.
  assign done = 1'b1;

  always_ff @(posedge clock) begin : step
    logic [5023:0] data;
    logic [5087:0] body;
    tx_taken <= 1'b0;
    rx_valid <= 1'b0;

    if (reset || restart) begin
      head <= reset ? 0 : head + freed[7:0];
      held <= reset ? 0 : left;
      to_replay <= reset ? 0 : left;
      acked <= reset ? 511 : restart_acked;
      last <= reset ? 511 : restart_received;
      nops_owed <= reset ? 0 : 10;
      to_hear <= reset ? 0 : 2;
      freed_at_ps <= now_ps;
      starts_replay <= 1'b1;
      countdown <= 7;
      {link_fault, has_requested_in_group, ignore, bad, waiting, waited, copies} <= '0;

    end else if (send) begin
      data = replays ? buffer[address] : takes ? tx_payload : '0;
      // F1. Five segment headers and the flit's own stand between the payload's bytes.
      body = {data[5023:4952], header, 8'b0, data[4951:4600], 8'b0, data[4599:3584], 8'b0,
              data[3583:2568], 8'b0, data[2567:1552], 8'b0, data[1551:536], 8'b0, data[535:0]};
      tx_flit <= {crc_of(body), body};
      if (group_start && held != 0 && now_ps - freed_at_ps >= stall_timeout_ps) link_fault <= 1'b1;
      if (nops_owed != 0) nops_owed <= nops_owed - 1;
      if (replays) begin
        to_replay <= to_replay - 1;
        starts_replay <= 1'b0;
      end
      if (takes) begin
        buffer[address] <= tx_payload;
        held <= held + 1;
        tx_taken <= 1'b1;
        if (held == 0) freed_at_ps <= now_ps;
      end
      countdown <= is_explicit ? 3'd7 : countdown - 1;
      has_requested_in_group <= group_is_taken || requests;
      if (requests) begin
        copies <= copies - 1;
        requested <= named;
      end

    end else if (receive) begin
      if (ignore != 0) ignore <= ignore - 1;
      if (rx_error || rx_opcode > NO_COMMAND || crc_of(rx_flit[5087:0]) != rx_flit[5119:5088]) begin
        // R2.
        if (bad != 7) bad <= bad + 1;
        if (!is_at_limit) waited <= waited + 1;
        if (to_hear != 0) to_hear <= 2;
      end else begin
        if (to_hear != 0) to_hear <= to_hear - 1;
        // R4 and R1. A request names the flit after those that an Ack of it would leave alone.
        if (!rx_is_zero && freed != 0 && freed <= {1'b0, held}) begin
          if (rx_opcode == ACK) begin
            head <= head + freed[7:0];
            held <= left;
            acked <= rx_named;
            if (to_replay > left) to_replay <= left;
            freed_at_ps <= now_ps;  // T5 starts again.
          end else if (rx_opcode == REQUEST && ignore <= 1) begin
            ignore <= 12;
            to_replay <= left + 1;
            starts_replay <= 1'b1;
          end
        end
        if (rx_is_zero) begin
          // R3 drops it.
        end else if (fits && is_trusted) begin
          // R6.
          rx_valid <= rx_has_payload;
          rx_payload <= {rx_flit[5087:5016], rx_flit[4991:4640], rx_flit[4631:3616],
                         rx_flit[3607:2592], rx_flit[2583:1568], rx_flit[1559:544], rx_flit[535:0]};
          last <= due;
          bad <= 0;
          waiting <= 1'b0;
        end else if (waiting ? is_at_limit : is_trusted) begin
          // R7 and R8.
          waiting <= 1'b1;
          waited <= 0;
          copies <= 3;
        end else if (waiting) begin
          waited <= waited + 1;
        end
      end
    end
  end
endmodule
