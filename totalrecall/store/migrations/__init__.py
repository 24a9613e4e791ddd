"""The steps from each schema to the next. What SQL cannot do is finished in `totalrecall.upgrade`."""
