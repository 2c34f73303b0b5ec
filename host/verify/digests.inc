// Made by: buckram verify --print-digests > host/verify/digests.inc
{"layers-double", 0x58fd7015722a86e9},
{"layers-obstacle", 0x0e9f5dde44e73864},
{"twist-float", 0x192fb506288f7f17},
{"twist-thickness", 0x3f0c4c6507508e25},
{"pile-pins-masses", 0x21601e78fb08abd7},
{"pile-fail-safe", 0x334879b76bde1855},
{"queries", 0x7337d6c5a1e6f4b1},
{"queries-thickness", 0x82545daf41069a5b},
