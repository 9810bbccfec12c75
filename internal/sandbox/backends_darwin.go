package sandbox

// backends lists this platform's back ends, the best first.
func backends() []Backend { return []Backend{seatbelt()} }
