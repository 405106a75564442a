// The command on machines that limit it, or that start it in unusual ways.
#include "tests/apps/shell.hpp"
#include "tests/support/test.hpp"

using namespace halcone::test;

TEST_CASE("a solve that cannot have its threads gives the same answer") {
  Shell shell;
  if (shell.run("ulimit -v 1000000; halcone --version").code != 0)
    return skip("a sanitizer needs more address space");
  shell.run("halcone generate transport 200 t.mps");
  const std::string solve = "halcone solve t.mps --device cpu --iteration-limit 200 --json ";
  // A thread's stack is as large as the stack limit, so the second pair of limits allows no thread at all.
  const std::string limits = GENERATE("ulimit -v 1000000 -s 100000; ", "ulimit -v 1000000 -s 2000000; ");
  const Result limited = shell.run("bash -c '" + limits + solve + "--threads 500'");
  INFO(limited.err);
  CHECK(limited.code == 3);
  CHECK(limited.json().at("primal_objective") ==
        shell.run(solve + "--threads 1").json().at("primal_objective"));
}

TEST_CASE("a limit on resident memory, which Linux ignores, refuses nothing") {
  CHECK(Shell().run("halcone generate denoise 200 d.cbf; ulimit -m 1000; halcone info d.cbf").code == 0);
}

TEST_CASE("an output that is a mount point is written") {
  Shell shell;
  if (shell.run("echo old >a; touch b; unshare -rm mount --bind a b").code != 0)
    return skip("no mount namespaces");
  const std::string listing = shell.run("ls -A").out;
  CHECK(shell.run("unshare -rm sh -c 'mount --bind a b; halcone solve workshop.mps --solution b'").code == 0);
  CHECK(shell.run("halcone check workshop.mps a").code == 0);
  CHECK(shell.run("ls -A").out == listing);
}

TEST_CASE("a writable output in a read-only folder is written") {
  Shell shell;
  const std::string mounts = "mount --bind d d && mount -o remount,bind,ro d && mount --bind a d/b";
  if (shell.run("mkdir d; touch a d/b; unshare -rm sh -c '" + mounts + "'").code != 0)
    return skip("no mount namespaces");
  CHECK(shell.run("unshare -rm sh -c '" + mounts + "; halcone solve workshop.mps --solution d/b'").code == 0);
  CHECK(shell.run("halcone check workshop.mps a").code == 0);
}

TEST_CASE("a task whose launcher MPI does not know says that it is alone") {
  Shell shell;
  const Result second = shell.run("SLURM_NTASKS=2 SLURM_PROCID=1 halcone solve workshop.mps --quiet");
  CHECK(second.code == 0);
  CHECK_THAT(second.err, ContainsSubstring("warning: SLURM_PROCID is 1"));
  // A batch script has these too, and is the only task.
  CHECK(shell.run("SLURM_NTASKS=2 SLURM_PROCID=0 halcone solve workshop.mps --quiet").err.empty());
}

TEST_CASE("a solution file says that integers were relaxed") {
  Shell shell;
  shell.write("half.lp", "Maximize\n x\nSubject To\n 2 x <= 1\nBinary\n x\nEnd\n");
  REQUIRE(shell.run("halcone solve half.lp --solution half.sol").code == 0);
  CHECK_THAT(shell.read("half.sol"), ContainsSubstring("\nrelaxed_integers 1\n"));
}

TEST_CASE("the listing of GPUs agrees with a solve") {
  Shell shell;
  const std::string environment = GENERATE("", "CUDA_VISIBLE_DEVICES= ");
  const Result listing = shell.run(environment + "halcone gpus");
  const Result solve = shell.run(environment + "halcone solve workshop.mps --device cuda --quiet");
  REQUIRE(listing.code == 0);
  CHECK((listing.out.find(": usable") != std::string::npos) == (solve.code == 0));
  if (!listing.out.starts_with("no GPU")) return;
  const std::size_t reason = listing.out.find_first_not_of(' ', sizeof "no GPU");
  CHECK_THAT(solve.err, ContainsSubstring(listing.out.substr(reason, listing.out.size() - reason - 1)));
}
