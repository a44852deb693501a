"""Times tfaot beside other engines. Run it with bench/run."""
