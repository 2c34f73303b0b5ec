// Made by: buckram verify --print-digests > host/verify/digests.inc
{"layers-double", 0x4e0684eb2c1ad3f6},
{"layers-obstacle", 0x0e9f5dde44e73864},
{"twist-float", 0x192fb506288f7f17},
{"twist-thickness", 0xc877d79f8b4f4ae8},
{"pile-pins-masses", 0x1ffa03df833bea8f},
{"pile-fail-safe", 0x334879b76bde1855},
{"queries", 0x7337d6c5a1e6f4b1},
{"queries-thickness", 0x82545daf41069a5b},
