# SPDX-License-Identifier: GPL-2.0
#
# The benchmark's table, from the lines of measure.sh. A profiler's cost is what
# it adds to the bare run: a slope for each sample, and a fixed rest.

BEGIN {
	OFS = "\t"
	print "case", "profiler", unit " per sample", "fixed " unit, "bytes stored",
	      "peak KiB", "samples", "above the floor"
}

{ long = seen[$1, $2]++ }

$2 == "none" {
	bare[long] = $4
	bare_peak = $5
	next
}

{
	added[long] = $4 - bare[long]
	samples[long] = $6
}

long {
	if (samples[1] <= samples[0]) {
		print $1 " under " $2 ": the longer run has no more samples" >"/dev/stderr"
		exit 1
	}
	slope = (added[1] - added[0]) / (samples[1] - samples[0])
	if ($2 == "floor")
		floor = slope
	printf "%s\t%s\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\n", $1, $2, slope,
	       added[0] - slope * samples[0], $7, $5 - bare_peak, $6, slope - floor
}
