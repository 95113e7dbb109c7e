/** Text as numbers. */
@NullMarked
package dev.hadron.gluon.data.text;

import org.jspecify.annotations.NullMarked;
