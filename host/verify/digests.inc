// Made by: buckram verify --print-digests > host/verify/digests.inc
{"layers-double", 0x4eb552fc619373ce},
{"layers-obstacle", 0x110428a8b682f290},
{"twist-float", 0x1e3265e697832628},
{"twist-thickness", 0xa2ecab0d8c5cd1f9},
{"pile-pins-masses", 0xf982636f8e1be749},
{"pile-fail-safe", 0xd6c74a0c676bd703},
{"queries", 0x343a3d411b3ecc05},
{"queries-thickness", 0xa7c177420df8289d},
