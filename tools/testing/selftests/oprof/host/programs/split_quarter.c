// SPDX-License-Identifier: GPL-2.0
#include "split.h"

void quarter(unsigned long rounds)
{
	churn(rounds);
}
