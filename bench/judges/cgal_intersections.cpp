// Times CGAL's self_intersections, on a mesh that is already in its own data structure.
// stdin as for count_intersections.cpp; the argument is the number of runs.
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/self_intersections.h>
#include <CGAL/Surface_mesh.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Point = CGAL::Exact_predicates_inexact_constructions_kernel::Point_3;
using Mesh = CGAL::Surface_mesh<Point>;

template <class T> static bool read_next(T &value) {
    return std::fread(&value, sizeof value, 1, stdin) == 1;
}

int main(int argc, char **argv) {
    std::array<int64_t, 2> counts{};
    if (argc != 2 || !read_next(counts)) return 2;
    Mesh mesh;
    for (std::array<double, 3> x{}; counts[0]-- > 0 && read_next(x);)
        mesh.add_vertex(Point(x[0], x[1], x[2]));
    for (std::array<uint32_t, 3> v{}; counts[1]-- > 0 && read_next(v);) {
        using Vertex = Mesh::Vertex_index;
        if (mesh.add_face(Vertex(v[0]), Vertex(v[1]), Vertex(v[2])) != Mesh::null_face()) continue;
        std::puts("{\"is_manifold\": false}");
        return 0;
    }
    std::vector<double> seconds(std::max(1L, std::strtol(argv[1], nullptr, 10)));
    size_t count = 0;
    for (double &taken : seconds) {
        std::vector<std::pair<Mesh::Face_index, Mesh::Face_index>> pairs;
        const auto began = std::chrono::steady_clock::now();
        CGAL::Polygon_mesh_processing::self_intersections(mesh, std::back_inserter(pairs));
        taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
        // A triangle without area is listed with itself.
        count =
            std::count_if(pairs.begin(), pairs.end(), [](auto p) { return p.first != p.second; });
    }
    std::sort(seconds.begin(), seconds.end());
    std::printf("{\"is_manifold\": true, \"intersections\": %zu, \"seconds\": %.9g}\n", count,
                seconds[seconds.size() / 2]);
}
