package chunk

// A Tree is a folder: a listing, and the sums that it names. It goes by its listing's sum.
type Tree struct {
	Listing       *Chunk
	Leaves, Trees []Sum
}

// A Shot is the tree that a run's files were from some moment on.
type Shot struct {
	Moment int
	Ended  int  // the tool call that left the files so, shortly before the moment; 0 for none
	Tree   *Sum // nil if they are not known
}
