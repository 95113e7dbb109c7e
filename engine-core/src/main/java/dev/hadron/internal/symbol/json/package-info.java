/** MXNet's symbol JSON, of every version. */
@NullMarked
package dev.hadron.internal.symbol.json;

import org.jspecify.annotations.NullMarked;
