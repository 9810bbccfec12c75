package workflow

func (p *Plan) vet() error { return nil }
