package sandbox

// Backends lists this platform's back ends, the best first.
func Backends() []Backend { return []Backend{seatbelt()} }
