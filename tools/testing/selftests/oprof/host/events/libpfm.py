# SPDX-License-Identifier: GPL-2.0
"""libpfm4's encodings of the names on standard input, for the PMU in LIBPFM_FORCE_PMU.

Prints config and config1 for each, or "-" for a name that libpfm does not know.
With --alone, a mask comes without the defaults that libpfm adds from other groups.
The PMU can be forced only once, so this is a program of its own.
"""

import ctypes
import struct
import sys

USER_AND_KERNEL = 0x9
ATTR_CONFIG, ATTR_CONFIG1 = 8, 56
# How both pfm_event_info_t and pfm_event_attr_info_t begin.
INFO_START = 'PPPNQ'

libpfm = ctypes.CDLL('libpfm.so.4')


def encode(name):
    attr = ctypes.create_string_buffer(256)
    if libpfm.pfm_get_perf_event_encoding(name.encode(), USER_AND_KERNEL, attr, None, None):
        return None
    return [struct.unpack_from('Q', attr, at)[0] for at in (ATTR_CONFIG, ATTR_CONFIG1)]


def name_and_code(function, *indices):
    info = ctypes.create_string_buffer(256)
    if function(*indices, 0, info):
        return None
    name, *_, code = struct.unpack_from(INFO_START, info)
    return ctypes.string_at(name).decode(), code


def encode_alone(name):
    event, _, mask = name.partition(':')
    index = libpfm.pfm_find_event(event.encode())
    if index < 0 or not mask:
        return encode(name)
    masks = dict(filter(None, (name_and_code(libpfm.pfm_get_event_attr_info, index, i)
                               for i in range(64))))
    config = name_and_code(libpfm.pfm_get_event_info, index)[1] & 0xff
    for part in mask.split('+'):
        config |= masks[part] << 8
    return [config, 0]


assert libpfm.pfm_initialize() == 0
for word in sys.stdin.read().split():
    print(*((encode_alone if '--alone' in sys.argv else encode)(word) or '-'))
