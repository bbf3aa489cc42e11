/* Checks that text is UTF-8. */
#ifndef HLG_CORE_UTF8_H
#define HLG_CORE_UTF8_H

#include "core/slice.h"

/* Overlong forms, surrogates and code points past U+10FFFF are not UTF-8. This fails the context if
 * the C library cannot decode UTF-8. Only one thread may call it at a time. */
bool is_utf8(hlg_context *context, slice text);
/* Frees the decoder that the context may have opened. */
void close_utf8_decoder(hlg_context *context);

#endif
