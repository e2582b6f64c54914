#pragma once

#include <graft/python/syntax/statements.hpp>

namespace graft::py {

/// Offsets have 32 bits, and decoding can make a text four times as long.
inline constexpr std::size_t max_source_size = std::size_t{1} << 29;

/// Parses a module in the grammar of any Python from 3.8 to 3.14. An error has its position.
/// `skipped` are whole statements, from the Outline of this very text, in order; each is read as a `pass`.
inline Result<Source> parse(std::string bytes, Buffer<Span> skipped = {}) {
    if (bytes.size() > max_source_size) return fail("the file is larger than 512 MiB");
    const auto located = [](Error error, std::string_view text) {
        error.position = Lines{text}.locate(error.span.begin);
        return fail(std::move(error));
    };
    Source source;
    source.skipped = std::move(skipped);
    source.encoding = declared_encoding(bytes);
    if (!source.encoding.empty()) {
        if (bytes.starts_with(byte_order_mark))
            return located({concat("a UTF-8 byte-order mark, but the encoding ", source.encoding)}, bytes);
        Result<std::string> decoded = transcode(bytes, source.encoding, "UTF-8");
        if (!decoded) return located(decoded.error(), bytes);
        source.encoded = std::exchange(bytes, std::move(*decoded));
    }
    if (const Result<> checked = check_text(bytes); !checked) return located(checked.error(), bytes);
    source.symbols = Symbols{std::min<std::size_t>(bytes.size() / 64, 1024) + 64};
    source.text = std::make_shared<const std::string>(std::move(bytes));

    const Lexer lexer{source};
    parsing::Statements parser{source, lexer};
    parser.module();
    if (const auto& error = parser.error()) return located(*error, *source.text);
    return source;
}

}  // namespace graft::py
