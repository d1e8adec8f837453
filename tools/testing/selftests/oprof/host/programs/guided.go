// SPDX-License-Identifier: GPL-2.0

// mix is too large for Go to inline, unless a profile shows that a call to it is hot.
package main

import "os"

var sink uint64

func mix(v uint64) uint64 {
	for i := uint64(0); i < 8; i++ {
		v = (v ^ v>>30 ^ i) * 0xbf58476d1ce4e5b9
		v = (v ^ v>>27 ^ i) * 0x94d049bb133111eb
		v = (v ^ v>>31 ^ i) * 0xbf58476d1ce4e5b9
		v = (v ^ v>>29 ^ i) * 0x94d049bb133111eb
		v = (v ^ v>>33 ^ i) * 0xbf58476d1ce4e5b9
		v = (v ^ v>>25 ^ i) * 0x94d049bb133111eb
		v = (v ^ v>>23 ^ i) * 0xbf58476d1ce4e5b9
	}
	return v
}

func step(i uint64) {
	sink += mix(i) // hot
}

func main() {
	if len(os.Args) > 1 {
		sink = mix(sink) // cold
	}
	for i := uint64(0); i < 1000000; i++ {
		step(i)
	}
}
