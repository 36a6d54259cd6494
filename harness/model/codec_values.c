#include "harness/model/codec_values.h"

void gf_put(gf_text *out, size_t number)
{
    uint8_t digits[10];
    size_t count = 0;
    for (; number >= 0x80; number >>= 7)
        digits[count++] = (uint8_t)(number | 0x80);
    digits[count++] = (uint8_t)number;
    gf_text_append(out, digits, count);
}

void gf_put_bytes(gf_text *out, gf_bytes bytes)
{
    gf_put(out, bytes.size);
    gf_text_append(out, bytes.data, bytes.size);
}

uint8_t gf_get_byte(gf_decoder *in)
{
    if (in->left == 0)
        return 0;
    in->left--;
    return (uint8_t)*in->at++;
}

unsigned gf_get(gf_decoder *in)
{
    unsigned number = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint8_t digit = gf_get_byte(in);
        number |= (digit & 0x7fU) << shift;
        if (digit < 0x80)
            break;
    }
    return number;
}

size_t gf_get_count(gf_decoder *in, size_t least)
{
    size_t count = gf_get(in);
    return count < in->left / least ? count : in->left / least;
}

gf_bytes gf_get_bytes(gf_decoder *in)
{
    size_t size = gf_get_count(in, 1);
    gf_bytes bytes = gf_bytes_copy(in->arena, (gf_bytes){in->at, size});
    in->at += size;
    in->left -= size;
    return bytes;
}
