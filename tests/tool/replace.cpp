#include <fixtures/catch.hpp>
#include <fstream>
#include <graft/tool/replace.hpp>

using namespace graft::tool;

TEST_CASE("a file that changed since it was read is not replaced") {
    std::string folder = std::filesystem::temp_directory_path() / "graft-XXXXXX";
    REQUIRE(::mkdtemp(folder.data()) != nullptr);
    const std::string path = folder + "/file";
    std::ofstream{path} << "edited";

    CHECK(error_of(replace_file(path, "old", "new")) == "not written: the file changed while it was being rewritten");
    CHECK(ok(read_file(path)) == "edited");
    ok(replace_file(path, "edited", "new"));
    CHECK(ok(read_file(path)) == "new");
    CHECK(std::filesystem::remove_all(folder) == 2);
}
