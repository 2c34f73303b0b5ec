// The peer of the part `classic`: FCL on one thread. bench/classic.py writes and reads its files.
//
//   fcl_peer IN OUT float|double collide|distance OBB|RSS|OBBRSS|kIOS mean|median
//   fcl_peer IN OUT float|double bodies tree|array|SaP|SSaP libccd|own tight|loose
//
// Both files hold only doubles. It prints the CPU seconds of the set-up and of the queries.
// It calls what fcl::collide and fcl::distance dispatch to, which spares FCL the dispatch, and the
// compiler every other pair of shapes.
#include <fcl/broadphase/broadphase_SSaP.h>
#include <fcl/broadphase/broadphase_SaP.h>
#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/broadphase/broadphase_dynamic_AABB_tree_array.h>
#include <fcl/geometry/shape/utility.h>
#include <fcl/narrowphase/detail/gjk_solver_indep.h>
#include <fcl/narrowphase/detail/gjk_solver_libccd.h>
#include <fcl/narrowphase/detail/traversal/collision_node.h>
#include <fcl/narrowphase/detail/traversal/distance/mesh_distance_traversal_node.h>

#include <cstdio>
#include <ctime>
#include <deque>
#include <fstream>
#include <map>
#include <stdexcept>

namespace {

using namespace fcl;
using namespace fcl::detail;

struct fcl_job {
    std::ifstream in;
    std::string task, structure, method, boxes;
    std::vector<double> answers;
    double setup_seconds = 0, seconds = 0;

    template <typename T> T next() {
        double value = 0;
        if (!in.read(reinterpret_cast<char *>(&value), sizeof value))
            throw std::runtime_error("the input ends early");
        return static_cast<T>(value);
    }

    template <typename T> std::vector<T> list() {
        std::vector<T> values(next<size_t>());
        for (T &value : values) value = next<T>();
        return values;
    }

    template <typename S> std::vector<Vector3<S>> points() {
        const std::vector<S> flat = list<S>();
        std::vector<Vector3<S>> rows;
        for (size_t k = 0; k < flat.size(); k += 3) rows.emplace_back(&flat[k]);
        return rows;
    }
};

double now() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

template <typename S> Transform3<S> placing(const S *pose) {
    return Translation3<S>(pose[0], pose[1], pose[2]) * Quaternion<S>(pose + 3);
}

template <typename BV> void read_model(fcl_job &j, BVHModel<BV> &model) {
    static const std::map<std::string, SplitMethodType> splits = {{"mean", SPLIT_METHOD_MEAN},
                                                                  {"median", SPLIT_METHOD_MEDIAN}};
    const auto points = j.points<typename BV::S>();
    const auto corners = j.list<size_t>();
    std::vector<Triangle> triangles;
    for (size_t k = 0; k < corners.size(); k += 3)
        triangles.emplace_back(corners[k], corners[k + 1], corners[k + 2]);
    const double began = now();
    model.bv_splitter = std::make_shared<BVSplitter<BV>>(splits.at(j.method));
    model.beginModel();
    model.addSubModel(points, triangles);
    model.endModel();
    j.setup_seconds += now() - began;
}

/// In: two meshes, and two poses a query. Out: a distance a query, or 1 for a collision.
template <typename BV, typename Node> void run_meshes(fcl_job &j) {
    using S = typename BV::S;
    BVHModel<BV> first, second;
    read_model(j, first);
    read_model(j, second);
    const std::vector<S> poses = j.list<S>();
    const double began = now();
    for (size_t k = 0; k < poses.size(); k += 14) {
        const Transform3<S> one = placing(&poses[k]), other = placing(&poses[k + 7]);
        Node node;
        if constexpr (std::is_base_of_v<CollisionTraversalNodeBase<S>, Node>) {
            CollisionResult<S> result;
            initialize(node, first, one, second, other, CollisionRequest<S>(), result);
            detail::collide<S>(&node);
            j.answers.push_back(result.isCollision());
        } else {
            DistanceResult<S> result;
            initialize(node, first, one, second, other, DistanceRequest<S>(), result);
            detail::distance<S>(&node);
            j.answers.push_back(result.min_distance);
        }
    }
    j.seconds = now() - began;
}

template <typename S> struct fcl_body : CollisionObject<S> {
    fcl_body(const std::shared_ptr<CollisionGeometry<S>> &shape, size_t number)
        : CollisionObject<S>(shape), index(number), is_box(shape->getNodeType() == GEOM_BOX) {}

    template <typename Visitor> auto visit(Visitor visitor) const {
        return is_box ? visitor(static_cast<const Box<S> &>(*this->cgeom))
                      : visitor(static_cast<const Convex<S> &>(*this->cgeom));
    }

    /// FCL's own box is that of a bounding sphere. A tight one costs more, and gives fewer pairs.
    void place(const S *pose, bool is_tight) {
        this->setTransform(placing(pose));
        if (!is_tight) return this->computeAABB();
        visit([this](const auto &shape) { computeBV(shape, this->t, this->aabb); });
    }

    size_t index;
    bool is_box;
};

template <typename S, typename Solver>
bool note_if_meeting(CollisionObject<S> *one, CollisionObject<S> *other, void *answers) {
    const auto &a = *static_cast<fcl_body<S> *>(one), &b = *static_cast<fcl_body<S> *>(other);
    const bool meet = a.visit([&](const auto &first) {
        return b.visit([&](const auto &second) {
            return Solver().shapeIntersect(first, a.getTransform(), second, b.getTransform(),
                                           nullptr);
        });
    });
    if (meet) {
        static_cast<std::vector<double> *>(answers)->push_back(static_cast<double>(a.index));
        static_cast<std::vector<double> *>(answers)->push_back(static_cast<double>(b.index));
    }
    return false;
}

/// A box comes as its corners, the last of them all positive, without faces.
template <typename S> std::shared_ptr<CollisionGeometry<S>> read_shape(fcl_job &j) {
    const auto points = std::make_shared<const std::vector<Vector3<S>>>(j.points<S>());
    const auto faces = std::make_shared<const std::vector<int>>(j.list<int>());
    if (faces->empty()) return std::make_shared<Box<S>>(2 * points->back());
    const double began = now();
    auto hull = std::make_shared<Convex<S>>(points, static_cast<int>(faces->size() / 4), faces);
    j.setup_seconds += now() - began;
    return hull;
}

template <typename S> std::unique_ptr<BroadPhaseCollisionManager<S>> manager_of(const fcl_job &j) {
    if (j.structure == "tree") return std::make_unique<DynamicAABBTreeCollisionManager<S>>();
    if (j.structure == "array") return std::make_unique<DynamicAABBTreeCollisionManager_Array<S>>();
    if (j.structure == "SaP") return std::make_unique<SaPCollisionManager<S>>();
    if (j.structure == "SSaP") return std::make_unique<SSaPCollisionManager<S>>();
    throw std::runtime_error("no broad phase is named " + j.structure);
}

/// In: the shapes, and their poses in each frame. Out: each frame's pairs, and then -1, -1.
template <typename S> void run_bodies(fcl_job &j) {
    const auto count = j.next<size_t>();
    std::deque<fcl_body<S>> bodies;
    std::vector<CollisionObject<S> *> objects(count);
    for (size_t k = 0; k < count; k++) objects[k] = &bodies.emplace_back(read_shape<S>(j), k);
    const std::vector<S> poses = j.list<S>();
    const auto manager = manager_of<S>(j);
    const bool is_tight = j.boxes == "tight";
    const auto narrow_phase = j.method == "libccd" ? note_if_meeting<S, GJKSolver_libccd<S>>
                                                   : note_if_meeting<S, GJKSolver_indep<S>>;
    double began = now();
    for (fcl_body<S> &b : bodies) b.place(&poses[7 * b.index], is_tight);
    manager->registerObjects(objects);
    manager->setup();
    j.setup_seconds += now() - began;

    began = now();
    for (size_t first = 0; first < poses.size(); first += 7 * count) {
        for (fcl_body<S> &b : bodies) b.place(&poses[first + 7 * b.index], is_tight);
        manager->update();
        manager->collide(&j.answers, narrow_phase);
        j.answers.insert(j.answers.end(), {-1, -1});
    }
    j.seconds = now() - began;
}

template <typename S> void run(fcl_job &j) {
    static const std::map<std::string, void (*)(fcl_job &)> of_meshes = {
        {"collide OBB", run_meshes<OBB<S>, MeshCollisionTraversalNodeOBB<S>>},
        {"collide RSS", run_meshes<RSS<S>, MeshCollisionTraversalNodeRSS<S>>},
        {"collide OBBRSS", run_meshes<OBBRSS<S>, MeshCollisionTraversalNodeOBBRSS<S>>},
        {"collide kIOS", run_meshes<kIOS<S>, MeshCollisionTraversalNodekIOS<S>>},
        {"distance RSS", run_meshes<RSS<S>, MeshDistanceTraversalNodeRSS<S>>},
        {"distance OBBRSS", run_meshes<OBBRSS<S>, MeshDistanceTraversalNodeOBBRSS<S>>},
        {"distance kIOS", run_meshes<kIOS<S>, MeshDistanceTraversalNodekIOS<S>>}};
    if (j.task == "bodies") return run_bodies<S>(j);
    of_meshes.at(j.task + " " + j.structure)(j);
}

} // namespace

int main(int count, char **words) try {
    if (count < 7) throw std::runtime_error("its source says which arguments it needs");
    fcl_job j{std::ifstream(words[1], std::ios::binary),
              words[4],
              words[5],
              words[6],
              words[count - 1],
              {}};
    (std::string(words[3]) == "float" ? run<float> : run<double>)(j);
    std::ofstream out(words[2], std::ios::binary);
    out.write(reinterpret_cast<const char *>(j.answers.data()),
              static_cast<std::streamsize>(j.answers.size() * sizeof(double)));
    if (!out.flush()) throw std::runtime_error("the answers cannot be written");
    std::printf("{\"setup\": %.6f, \"seconds\": %.6f}\n", j.setup_seconds, j.seconds);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "fcl_peer: %s\n", error.what());
    return 2;
}
