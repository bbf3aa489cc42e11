#include "core/utf8.h"

#include <errno.h>
#include <iconv.h>

#include "core/context.h"

static bool is_ascii(slice text)
{
    unsigned char bits = 0;
    for (; text.start < text.end; text.start++)
        bits |= (unsigned char)*text.start;
    return bits < 0x80;
}

static bool open_decoder(hlg_context *context)
{
    /* Converting to wchar_t would let code points past U+10FFFF through. */
    iconv_t decoder = iconv_open("UTF-32LE", "UTF-8");
    if ((intptr_t)decoder == -1)
        fail(context, HLG_FAILED, "cannot check names, since iconv_open() failed: %s",
             strerror(errno));
    else
        context->utf8_decoder = decoder;
    return context->utf8_decoder;
}

bool is_utf8(hlg_context *context, slice text)
{
    if (is_ascii(text))
        return true;
    if (!context->utf8_decoder && !open_decoder(context))
        return false;
    char *unread = (char *)text.start;
    for (size_t left = slice_length(text); left > 0;) {
        char discarded[1024];
        if (iconv(context->utf8_decoder, &unread, &left, &(char *){discarded},
                  &(size_t){sizeof discarded}) == (size_t)-1 &&
            errno != E2BIG)
            return false;
    }
    return true;
}

void close_utf8_decoder(hlg_context *context)
{
    if (context->utf8_decoder)
        iconv_close(context->utf8_decoder);
}
